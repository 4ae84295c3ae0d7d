import configparser
import re
from pathlib import Path

ROOT = Path(__file__).parents[2]
PACKAGE = ROOT / "convlab_topk_dst"


def test_every_file_that_the_package_reads_is_shipped():
    setup = configparser.ConfigParser()
    setup.read(ROOT / "setup.cfg")
    patterns = setup["options.package_data"][PACKAGE.name].replace(",", " ").split()
    shipped = {path for pattern in patterns for path in PACKAGE.glob(pattern)}
    files = {path for path in PACKAGE.rglob("[!.]*") if path.is_file() and path.suffix not in (".py", ".pyc", ".md")}
    assert files and not files - shipped
    assert all(path.with_name("__init__.py").exists() for path in PACKAGE.rglob("*.py"))


def test_the_checks_name_files_that_exist():
    scripts = "\n".join(path.read_text() for path in (ROOT / ".ci").iterdir() if path.is_file())
    named = re.findall(r"(?:tests|\.ci)/[\w/.-]+\w", scripts)
    assert named and [name for name in named if not (ROOT / name).exists()] == []

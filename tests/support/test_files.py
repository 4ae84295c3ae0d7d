import errno
import os
import stat
import subprocess
import sys
import threading
from pathlib import Path
from types import SimpleNamespace

import pytest

from convlab_topk_dst import TrackerError
from convlab_topk_dst.support.files import check_writable, staged, write_text, written_together
from convlab_topk_dst.support.folders import finish_writing, staged_files

posix = pytest.mark.skipif(os.name != "posix", reason="needs pipes, devices and permission bits")
full_device = pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs /dev/full")
PRELUDE = "import os, sys, pathlib\nfrom convlab_topk_dst.support.files import *\n"


def contents(folder):
    return {str(path.relative_to(folder)): path.is_file() and path.read_text() for path in folder.rglob("*")}


def save(folder, text):
    with staged_files(folder) as draft:
        draft.mkdir()
        for name in "ab":
            write_text(draft / name, text)


@posix
def test_a_fifo_is_written_into(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    heard = []
    reader = threading.Thread(target=lambda: heard.append((tmp_path / "pipe").read_text()), daemon=True)
    reader.start()
    write_text(tmp_path / "pipe", "hello")
    reader.join(5)
    assert heard == ["hello"] and (tmp_path / "pipe").is_fifo()


@posix
def test_standard_output_keeps_its_order_as_a_pipe_and_as_a_file(tmp_path):
    command = [sys.executable, "-c", PRELUDE + "print(1); write_text('/dev/stdout', '2\\n'); print(3)"]
    with (tmp_path / "log").open("w") as log:
        subprocess.run(command, stdout=log, check=True)
    assert subprocess.check_output(command, text=True) == (tmp_path / "log").read_text() == "1\n2\n3\n"


@posix
def test_permissions_and_links_outlast_a_write(tmp_path):
    save(tmp_path / "model", "old")
    write_text(tmp_path / "file", "old")
    (tmp_path / "link").symlink_to("file")
    modes = {"file": 0o600, "model": 0o750, "model/a": 0o640}
    for name, mode in modes.items():
        (tmp_path / name).chmod(mode)
    save(tmp_path / "model", "new")
    write_text(tmp_path / "link", "new")
    assert {name: stat.S_IMODE((tmp_path / name).stat().st_mode) for name in modes} == modes
    assert (tmp_path / "link").is_symlink() and (tmp_path / "file").read_text() == "new"


def refuse_renames(monkeypatch, refused):
    real = Path.replace

    def replace(source, target):
        if refused(source, Path(target)):
            raise OSError(errno.EBUSY if source.is_dir() else errno.EACCES, "in use")
        return real(source, target)

    monkeypatch.setattr(Path, "replace", replace)


def test_other_files_and_the_folder_itself_stay_in_place(tmp_path):
    save(tmp_path / "model", "old")
    with (tmp_path / "model/log").open("w") as log:
        places = [path.stat().st_ino for path in (tmp_path / "model", tmp_path / "model/log")]
        save(tmp_path / "model", "new")
        log.write("a later line")
    assert [path.stat().st_ino for path in (tmp_path / "model", tmp_path / "model/log")] == places
    assert contents(tmp_path) == {"model": False, "model/a": "new", "model/b": "new", "model/log": "a later line"}


def test_a_folder_that_appears_during_the_write_keeps_its_files(tmp_path):
    with staged_files(tmp_path / "model") as draft:
        write_text(draft / "a", "new")
        write_text(tmp_path / "model/log", "mine")
    assert contents(tmp_path) == {"model": False, "model/a": "new", "model/log": "mine"}


@pytest.mark.parametrize(("renames", "left"), [(0, "old"), (1, "new"), (2, "new"), (3, "new")])
def test_a_kill_leaves_all_old_files_or_all_new_ones(tmp_path, renames, left):
    script = f"""{PRELUDE}from convlab_topk_dst.support.folders import staged_files
done = []
def replace(*paths, real=pathlib.Path.replace):
    len(done) == {renames} and os._exit(9)
    done.append(real(*paths))
pathlib.Path.replace, pathlib.Path.rmdir = replace, lambda _: os._exit(9)
with staged_files(pathlib.Path(sys.argv[1])) as draft:
    draft.mkdir(), (draft / "a").write_text("new"), (draft / "b").write_text("new")
"""
    save(tmp_path, "old")
    assert subprocess.run([sys.executable, "-c", script, str(tmp_path)]).returncode == 9
    finish_writing(tmp_path)
    assert (tmp_path / "a").read_text() == (tmp_path / "b").read_text() == left
    save(tmp_path, "newer")
    assert contents(tmp_path) == {"a": "newer", "b": "newer"}


@pytest.mark.parametrize("failure", ["rename", "block", pytest.param("device", marks=full_device)])
def test_outputs_are_written_together_or_not_at_all(tmp_path, monkeypatch, failure):
    write_text(tmp_path / "there", "old")
    texts = dict.fromkeys([tmp_path / "there", tmp_path / "fresh", tmp_path / "last"], "new")
    with monkeypatch.context() as patch, pytest.raises(TrackerError, match="last: in use|block|/dev/full: No space"):
        refuse_renames(patch, lambda _, target: failure == "rename" and target.name == "last")
        with written_together({**texts, **({"/dev/full": "new"} if failure == "device" else {})}):
            if failure == "block":
                raise TrackerError("block")
    assert contents(tmp_path) == {"there": "old"}
    with written_together(texts):
        pass
    assert contents(tmp_path) == dict.fromkeys(["there", "fresh", "last"], "new")


def test_a_library_that_fails_obscurely_on_a_full_disk_is_explained(tmp_path, monkeypatch):
    for free, kind in ((0, TrackerError), (10**9, RuntimeError)):
        monkeypatch.setattr("shutil.disk_usage", lambda _, free=free: SimpleNamespace(free=free))
        with pytest.raises(kind, match="No space left" if kind is TrackerError else "pos"), staged(tmp_path / "state"):
            raise RuntimeError("unexpected pos 64")


@pytest.mark.parametrize(
    "death",
    ["os._exit(9)", "real = pathlib.Path.replace; pathlib.Path.replace = lambda *paths: (real(*paths), os._exit(9))"],
    ids=["while writing", "between the renames"],
)
def test_the_next_write_clears_up_after_a_kill(tmp_path, death):
    save(tmp_path / "model", "old")
    script = f"{PRELUDE}with staged(sys.argv[1]) as draft:\n draft.mkdir(); {death}"
    assert subprocess.run([sys.executable, "-c", script, str(tmp_path / "model")]).returncode == 9
    assert list(tmp_path.glob(".*"))
    write_text(tmp_path / "other", "new")
    assert contents(tmp_path) == {"model": False, "model/a": "old", "model/b": "old", "other": "new"}


def test_a_draft_in_progress_is_left_alone(tmp_path):
    with staged(tmp_path / "slow") as draft:
        draft.write_text("slow")
        write_text(tmp_path / "quick", "quick")
    assert contents(tmp_path) == {"slow": "slow", "quick": "quick"}


def test_checking_a_place_makes_nothing(tmp_path):
    check_writable(tmp_path / "deep/down/file")
    write_text(tmp_path / "file", "")
    with pytest.raises(TrackerError, match="cannot write .*below"):
        check_writable(tmp_path / "file/below")
    assert contents(tmp_path) == {"file": ""}

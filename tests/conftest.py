import json
import os
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import pytest
import tiny_town
import toy
from hypothesis import settings

from convlab_topk_dst import Tracker
from convlab_topk_dst.cli import main
from convlab_topk_dst.storage.checkpoint import Checkpoint
from convlab_topk_dst.storage.downloads import locate_checkpoint

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=20, database=None)
settings.load_profile("seeded")


def pytest_itemcollected(item):
    if "toy_encoder" in item.fixturenames:
        item.add_marker("trains")


@pytest.fixture(scope="session")
def toy_data(tmp_path_factory):
    return toy.write_zip(tmp_path_factory.mktemp("toy") / "data.zip", toy.files())


@pytest.fixture(scope="session")
def toy_encoder(tmp_path_factory):
    return toy.write_encoder(tmp_path_factory.mktemp("encoder"))


@pytest.fixture(scope="session")
def toy_model(tmp_path_factory, toy_data, toy_encoder):
    """The folder of a tiny top-k tracker that has learnt the toy data.

    Each kind of CPU rounds its way to other weights, and an occasional run ends with a few mistakes. The tests that
    use the tracker are about other things, so such a run is repeated with another seed.
    """
    schema = tmp_path_factory.mktemp("schema") / "schema.json"
    schema.write_text(json.dumps(toy.SCHEMA))
    for seed in range(3):
        folder = tmp_path_factory.mktemp("trained") / "toy"
        flags = [
            "--preset",
            "topk",
            "--epochs",
            15,
            *toy.flags(toy_encoder, batch_size=1, learning_rate=0.01, seed=seed),
        ]
        arguments = ["train", "--data", toy_data, "--schema", schema, "--output", folder, *flags]
        assert main(list(map(str, arguments))) == 0
        mistakes = toy.mistakes(Tracker.from_pretrained(folder, precision="fp32", device="cpu"))
        if not mistakes:
            return folder
    pytest.fail(f"three runs have not learnt the toy data, such as {mistakes[0]}")


@pytest.fixture(scope="session", params=["topk", "ddsa"])
def bundled(request):
    """In fp32, in which the order of sums does not change a state."""
    return Tracker.from_pretrained(request.param, precision="fp32", device="cpu")


@pytest.fixture(scope="session")
def hinted():
    """An untrained checkpoint that gets hints, with the bundled ontology and tokenizer."""
    real = Checkpoint.read(locate_checkpoint("topk"), "topk")
    config, shape = replace(real.model.config, hints=True), replace(real.model.shape, layers=1)
    return Checkpoint.create(config, shape, real.tokenizer_json, real.ontology)


@pytest.fixture
def cli(capsys):
    """Runs the program. With ``fails``, it must end in one line that says so, and print nothing else.

    A ``brief`` run of `train` is too short to learn, and may say so.
    """

    def run(*arguments, fails=None, brief=False):
        capsys.readouterr()
        code = main([str(argument) for argument in arguments])
        out, err = capsys.readouterr()
        if fails is None:
            assert code == 0 or (brief and "has not learnt" in err.splitlines()[-1]), err
        else:
            assert (code, out) == (1, "")
            assert err.splitlines()[-1].startswith("error: ") and fails in err.splitlines()[-1], err
        return SimpleNamespace(out=out, err=err)

    return run


@pytest.fixture(scope="session")
def real_data():
    if not os.environ.get("CONVLAB_TOPK_DST_DATA"):
        pytest.skip("CONVLAB_TOPK_DST_DATA does not name the real data")
    return Path(os.environ["CONVLAB_TOPK_DST_DATA"])


@pytest.fixture(scope="module")
def convlab_checkout(tmp_path_factory):
    """ConvLab with data files: those of its git checkout if that is on PYTHONPATH, or else a tiny town's."""
    yield from tiny_town.convlab_with_data(tmp_path_factory.mktemp("convlab"), real=True)


@pytest.fixture(scope="module")
def tiny_checkout(tmp_path_factory):
    """ConvLab with the tiny town's data files."""
    yield from tiny_town.convlab_with_data(tmp_path_factory.mktemp("convlab"), real=False)

"""The real client against the stand-in."""

import json
import logging
import os
import pickle
import subprocess
import sys
import traceback
from pathlib import Path

import huggingface_hub
import pytest
from huggingface_hub import ModelCard, constants
from stand_in_hub import READER, WRITER, Repo, StandInHub
from stand_in_xet import Refusal

from convlab_topk_dst import TopKDST, Tracker, TrackerError
from convlab_topk_dst.data.corpus import load_corpus
from convlab_topk_dst.storage import bundled
from convlab_topk_dst.storage.bundled import BUNDLED
from convlab_topk_dst.support.hub_errors import hub_errors

MODEL = Path(__file__).parents[1] / "fixtures/format-1/topk"
DIALOGUE = ["I want to drink cocoa.", "Done.", "I need the bike at 13:30."]
AGENT = """
import json, sys
from convlab.dialog_agent import PipelineAgent
from convlab.policy import Policy
from convlab_topk_dst import TopKDST

class Done(Policy):
    def predict(self, state):
        return "Done."

agent = PipelineAgent(None, TopKDST(sys.argv[1]), Done(), None, name="sys")
print(json.dumps([agent.response(text) and agent.dst.state["belief_state"] for text in sys.argv[2:]]))
"""


@pytest.fixture
def server():
    server = StandInHub()
    yield server
    server.stop()


@pytest.fixture
def hub(server, monkeypatch, tmp_path):
    """The stand-in, for the client in this process."""
    if huggingface_hub.__version__.startswith("0."):
        pytest.skip("this client reads its endpoint only as it is imported")
    settings = {
        "ENDPOINT": server.url,
        "HUGGINGFACE_CO_URL_TEMPLATE": server.url + "/{repo_id}/resolve/{revision}/{filename}",
        "HF_HUB_CACHE": str(tmp_path / "cache"),
        "HF_TOKEN_PATH": str(tmp_path / "token"),
        "HF_HUB_OFFLINE": False,
        "HF_HUB_DISABLE_XET": True,
        "HF_HUB_DISABLE_TELEMETRY": True,
    }
    for name, value in settings.items():
        monkeypatch.setattr(constants, name, value, raising=False)
    for name in ("HF_TOKEN", "HUGGING_FACE_HUB_TOKEN"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    return server


@pytest.fixture
def xet(hub, monkeypatch, tmp_path):
    """The same, with the client's default transport."""
    pytest.importorskip("hf_xet")
    monkeypatch.setattr(constants, "HF_HUB_DISABLE_XET", False)
    for name, value in {"CACHE": tmp_path / "xet", "TELEMETRY_ENABLED": 0, "CLIENT_RETRY_MAX_ATTEMPTS": 0}.items():
        monkeypatch.setenv(f"HF_XET_{name}", str(value))
    return hub


@pytest.fixture
def tracker():
    return Tracker.from_pretrained(MODEL)


def test_a_published_tracker_gives_the_same_states_in_an_agent_and_then_offline(server, tracker, tmp_path):
    hub, environment = server, {name: value for name, value in os.environ.items() if not name.startswith("HF_")}
    environment.update(HF_ENDPOINT=hub.url, HF_HOME=str(tmp_path / "home"), NO_PROXY="127.0.0.1")
    environment.update(HF_HUB_DISABLE_TELEMETRY="1", HF_XET_TELEMETRY_ENABLED="0")

    def python(*arguments, **variables):
        return subprocess.check_output([sys.executable, *arguments], env={**environment, **variables}, text=True)

    token = dict.fromkeys(("HF_TOKEN", "HUGGING_FACE_HUB_TOKEN"), WRITER)  # Old clients read only the second.
    python("-m", "convlab_topk_dst", "publish", "--model", MODEL, "--repo", "lab/toy", **token)
    assert len(hub.repos["lab/toy"].commits) == 2
    online = python("-c", AGENT, "lab/toy", *DIALOGUE[::2])
    hub.requests.clear()
    offline = python("-c", AGENT, "lab/toy", *DIALOGUE[::2], HF_HUB_OFFLINE="1")
    assert json.loads(online) == json.loads(offline) == tracker.track(DIALOGUE) and not hub.requests


def test_the_dry_run_shows_the_files_and_the_card_and_sends_nothing(cli, hub):
    printed = cli("publish", "--model", MODEL, "--repo", "lab/toy", "--dry-run").out
    assert "model.safetensors" in printed and 'TopKDST("lab/toy")' in printed and not hub.requests


def test_revisions_and_cache_dir(hub, tracker, tmp_path):
    first = tracker.push_to_hub("lab/toy", token=WRITER).rsplit("/", 1)[1]
    tracker.add_values("cafe", "drink", ["juice"])
    tracker.push_to_hub("lab/toy", token=WRITER, revision="juicy")
    for revision, juicy in ((None, False), (first, False), ("juicy", True)):
        loaded = TopKDST.from_pretrained("lab/toy", revision=revision, cache_dir=tmp_path / "mine").tracker
        assert ("juice" in loaded.ontology.slots[0].values) == juicy
    assert not (tmp_path / "cache").exists()
    assert ModelCard(hub.repos["lab/toy"].commits[first]["README.md"].decode()).data.eval_results


def test_a_private_repository_needs_a_token_which_is_kept_nowhere(hub, tmp_path, caplog):
    caplog.set_level(logging.DEBUG)
    TopKDST(MODEL).push_to_hub("lab/toy", private=True, token=WRITER)
    with pytest.raises(TrackerError, match="private.*HF_TOKEN"):
        Tracker.from_pretrained("lab/toy")
    dst = TopKDST("lab/toy", token=READER)
    dst.save_pretrained(tmp_path / "saved")
    kept = [pickle.dumps(dst), caplog.text.encode(), *(p.read_bytes() for p in tmp_path.rglob("*") if p.is_file())]
    assert not any(token.encode() in content for token in (READER, WRITER) for content in kept)


def test_private_is_never_published_to_a_public_repository(hub, tracker):
    hub.repos["lab/toy"] = Repo()
    with pytest.raises(TrackerError, match="is public"):
        tracker.push_to_hub("lab/toy", private=True, token=WRITER)
    assert len(hub.repos["lab/toy"].commits) == 1


@pytest.mark.parametrize(
    ("name", "options", "cause"),
    [
        ("lab/nothing", {"token": READER}, "no such repository"),
        ("lab/gated", {"token": READER}, "is gated; ask for access"),
        ("lab/bert", {"revision": "v9"}, "no such revision"),
        ("lab/bert", {}, "not a convlab-topk-dst checkpoint"),
        ("lab/bare", {}, "has no config.json"),
        ("lab/bert", {"local_files_only": True}, "not a folder or in the cache"),
        ("lab/bert", {"token": True}, "needs a Hub token"),
    ],
)
def test_loading_errors_name_the_cause(hub, name, options, cause):
    hub.repos.update({"lab/gated": Repo(gated=True), "lab/bert": Repo(), "lab/bare": Repo()})
    hub.repos["lab/bert"].commit({"config.json": b'{"model_type": "bert"}', "model.safetensors": b"large"})
    with pytest.raises(TrackerError, match=cause) as caught:
        Tracker.from_pretrained(name, **options)
    assert READER not in "".join(traceback.format_exception(caught.type, caught.value, caught.tb))
    assert not any("safetensors" in request for request in hub.requests)


@pytest.mark.parametrize(
    ("repo", "token", "cause"),
    [
        ("lab/toy", None, "needs a Hub token"),
        ("lab/toy", READER, "refused to write"),
        ("lab/toy", "hf_wrongWRONGwrong", "refused to write"),
        ("toy", WRITER, "OWNER/NAME"),
    ],
)
def test_publishing_errors_name_the_cause(cli, hub, monkeypatch, repo, token, cause):
    if token:
        monkeypatch.setenv("HF_TOKEN", token)
    assert str(token) not in cli("publish", "--model", MODEL, "--repo", repo, fails=cause).err
    assert not hub.repos


@pytest.mark.parametrize(
    ("route", "status", "body"),
    [
        ("/repos/create", 400, {"error": f"That name is taken, {WRITER}\x1b"}),
        ("/preupload/", 402, {"error": "That name is taken"}),
        ("/commit/", 403, {"error": "That name is taken"}),
        ("/validate-yaml", 400, {"errors": [{"message": "That name is taken"}]}),
    ],
)
def test_a_refusal_keeps_the_servers_reason(hub, tracker, route, status, body):
    hub.refusals[route] = Refusal(status, "", body)
    with pytest.raises(TrackerError, match=f"HTTP {status}: That name is taken") as caught:
        tracker.push_to_hub("lab/toy", token=WRITER)
    assert WRITER not in str(caught.value) and str(caught.value).isprintable() and "later" not in str(caught.value)
    assert route != "/validate-yaml" or not hub.repos


def test_weights_go_up_and_come_down_by_xet(xet, tracker):
    tracker.push_to_hub("lab/toy", token=WRITER)
    assert Tracker.from_pretrained("lab/toy").track(DIALOGUE) == tracker.track(DIALOGUE)
    assert xet.xorbs and any("/xet/data/" in request for request in xet.requests)
    assert not any("lfs" in request for request in xet.requests)


@pytest.mark.parametrize("route", ["/xet-write-token/", "/xorbs/", "/shards", "/reconstructions/", "/xet/data/"])
def test_a_failure_of_xet_is_not_called_offline(xet, tracker, route):
    xet.refusals[route] = Refusal(400, "")
    with pytest.raises(TrackerError, match="Xet.*400.*HF_HUB_DISABLE_XET=1") as caught:
        tracker.push_to_hub("lab/toy", token=WRITER)
        Tracker.from_pretrained("lab/toy")
    assert WRITER not in str(caught.value) and "offline" not in str(caught.value)


def test_data_is_loaded_by_its_hub_name(hub, toy_data):
    hub.repos["datasets/lab/toy"] = Repo()
    hub.repos["datasets/lab/toy"].commit({"data.zip": toy_data.read_bytes()})
    corpus = load_corpus("lab/toy")
    assert (corpus.hub_name, corpus.dialogues) == ("lab/toy", load_corpus(toy_data).dialogues)


def test_a_missing_folder_is_named_before_the_hubs_refusal(hub, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("runs").mkdir()
    hub.refusals["/runs/mine/"] = Refusal(403, "")
    for load in (Tracker.from_pretrained, load_corpus):
        with pytest.raises(TrackerError, match="^there is no folder runs/mine"):
            load("runs/mine")


@pytest.mark.parametrize("chosen", [False, True])
def test_the_hubs_telemetry_is_off_for_our_calls_alone(monkeypatch, chosen):
    monkeypatch.setattr(constants, "HF_HUB_DISABLE_TELEMETRY", False)
    monkeypatch.setattr(os, "environ", {"HF_HUB_DISABLE_TELEMETRY": "0"} if chosen else {})
    with hub_errors("lab/toy"):
        assert chosen != constants.HF_HUB_DISABLE_TELEMETRY
    assert not constants.HF_HUB_DISABLE_TELEMETRY


def test_a_cards_edits_are_published_and_those_made_on_the_hub_stay(hub, tracker, tmp_path):
    def published(name):
        return hub.repos[name].commits[hub.repos[name].branches["main"]]["README.md"].decode()

    tracker.push_to_hub("lab/toy", token=WRITER)
    hub.repos["lab/toy"].commit({"README.md": published("lab/toy").replace("apache-2.0", "mit").encode()})
    tracker.push_to_hub("lab/toy", token=WRITER)
    assert "license: mit" in published("lab/toy")

    tracker.save_pretrained(tmp_path / "saved")
    with (tmp_path / "saved/README.md").open("a") as card:
        card.write("Ask Ines.\n")
    tracker.push_to_hub("lab/mine", token=WRITER)
    assert "Ask Ines." in published("lab/mine") and 'TopKDST("lab/mine")' in published("lab/mine")


def test_one_command_publishes_every_bundled_checkpoint_whole(cli, hub, monkeypatch):
    monkeypatch.setenv("HF_TOKEN", WRITER)
    cli("publish", "--model", "all", "--repo", "lab", "--precision", "fp32")
    assert list(hub.repos) == [f"lab/convlab-dst-{name}" for name in BUNDLED]
    monkeypatch.setattr(bundled, "PRETRAINED", Path("nowhere"))
    tracker = Tracker.from_pretrained("lab/convlab-dst-ddsa", precision="fp32")
    assert tracker.track(["A train to Ely, please."])[0]["train"]["destination"] == "ely"

"""ConvLab's own server with the example's configuration, over loopback HTTP."""

import json
import runpy
import shutil
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from http.client import HTTPConnection
from pathlib import Path

import pytest

serving = pytest.importorskip("werkzeug.serving")


@pytest.fixture
def call(tiny_checkout, monkeypatch):
    folder = tiny_checkout / "convlab/deploy"
    shutil.copyfile(Path(__file__).parents[2] / "examples/deploy_config.json", folder / "dep_config.json")
    monkeypatch.syspath_prepend(folder.parent)
    server = serving.make_server("127.0.0.1", 0, runpy.run_path(str(folder / "run.py"))["app"])

    def post(name, **fields):
        with closing(HTTPConnection("127.0.0.1", server.server_port, timeout=60)) as connection:
            connection.request("POST", f"/convlab/{name}", json.dumps(fields), {"Content-Type": "application/json"})
            answer = json.load(connection.getresponse())
        assert answer["status"] == "ok", answer
        return answer

    with ThreadPoolExecutor(1) as pool:
        pool.submit(server.serve_forever)
        yield post
        server.shutdown()


def test_two_sessions_are_tracked_apart_and_answered(call):
    first, second = (call("register", nlu="text", dst="topk", policy="rule", nlg="templates")["token"] for _ in "ab")

    def say(token, text):
        answer = call("response", token=token, input_module="nlu", data=text)
        belief = answer["dst"]["belief_state"]
        return {f"{d}/{s}": value for d in belief for s, value in belief[d].items() if value}, answer["nlg"]

    assert say(first, "I need a train to Ely.")[0] == {"train/destination": "ely"}
    assert say(second, "A Thai restaurant in the east, please.")[0].keys() == {"restaurant/food", "restaurant/area"}
    assert say(first, "The train is on Monday.")[0] == {"train/destination": "ely", "train/day": "monday"}
    assert "01632960004" in say(second, "What is their phone number?")[1]
    call("rollback", token=first)
    assert say(first, "I am leaving from Norwich.")[0] == {"train/destination": "ely", "train/departure": "norwich"}

"""What must work of an installed package that has no ConvLab and no network. It writes into the current folder."""

import json
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

from convlab_topk_dst import Tracker

assert find_spec("convlab") is None and "site-packages" in find_spec("convlab_topk_dst").origin
program, text = Path(sys.executable).with_name("convlab-topk-dst"), "I need a train to Ely on Sunday."
empty, gold = Tracker.from_pretrained().empty_state(), Tracker.from_pretrained().empty_state()
gold["train"].update(destination="ely", day="sunday")
dialogue = {"data_split": "test", "turns": [{"speaker": "user", "utterance": text, "state": gold}]}
Path("dialogues.json").write_text(json.dumps([dialogue]))
Path("ontology.json").write_text(json.dumps({"state": empty}))

for model in ("topk", "ddsa"):
    states = subprocess.check_output([program, "track", "--model", model], input=json.dumps([text]), text=True)
    assert json.loads(states) == [gold]
    arguments = ["evaluate", "--model", model, "--data", "dialogues.json", "--report", "report.html", "--json"]
    assert json.loads(subprocess.check_output([program, *arguments]))["joint_goal_accuracy"] == 1
bikes = Tracker.from_schema(Path(__file__).parents[1] / "examples" / "bike_repair.json", today="2027-03-01")
wish = "Could you look at my brakes on Thursday, about half three?"
state = bikes.track([wish])[-1]
assert list(state["bike_repair"].values())[:3] == ["brakes", "2027-03-04", "15:30"]
better = bikes.fit([{"turns": [{"speaker": "user", "utterance": wish, "state": state}]}], epochs=2)
assert better.track([wish])[-1] == state
subprocess.run([program, "publish", "--model", "topk", "--repo", "a/b", "--dry-run"], check=True, capture_output=True)
print("the installed package tracks, fits and scores")

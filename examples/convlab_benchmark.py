"""Score a tracker with ConvLab's own scorer: python examples/convlab_benchmark.py data.zip [MODEL]"""

import json
import sys
import tempfile
import zipfile
from pathlib import Path

from convlab.dst.evaluate_unified_datasets import evaluate

from convlab_topk_dst import Tracker

tracker = Tracker.from_pretrained(*sys.argv[2:3])
if "2.1" in tracker.checkpoint.conventions:  # ConvLab's benchmark is MultiWOZ 2.1.
    tracker = Tracker.from_pretrained(*sys.argv[2:3], conventions="2.1")
    print("tracking under the conventions of MultiWOZ 2.1", file=sys.stderr)
with zipfile.ZipFile(sys.argv[1]) as archive:
    dialogues = [
        dialogue for dialogue in json.loads(archive.read("data/dialogues.json")) if dialogue["data_split"] == "test"
    ]

rows = []
for dialogue, states in zip(dialogues, tracker.track_batch(dialogues)):
    gold = [turn["state"] for turn in dialogue["turns"] if turn["speaker"] == "user"]
    rows += [{"state": wanted, "predictions": {"state": found}} for wanted, found in zip(gold, states)]

with tempfile.TemporaryDirectory() as folder:
    predictions = Path(folder, "predictions.json")
    predictions.write_text(json.dumps(rows))
    print(json.dumps(evaluate(predictions)))

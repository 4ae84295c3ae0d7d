"""Write a data set in the unified format, fine-tune on it, and track: python examples/train_on_your_data.py DIR"""

import json
import random
import subprocess
import sys
from pathlib import Path

from convlab_topk_dst import Tracker

VALUES = {"flower": ["roses", "tulips", "lilies", "daisies"], "colour": ["red", "white", "yellow"]}
SENTENCES = [
    "I would like some {flower}.",
    "Do you have {flower}?",
    "Make them {colour}.",
    "In {colour}, please.",
    "A bunch of {colour} {flower} would be nice.",
]


def dialogue(number, split):
    order, turns = dict.fromkeys(VALUES, ""), []
    for sentence in random.choices(SENTENCES, k=3):
        order.update({slot: random.choice(values) for slot, values in VALUES.items() if f"{{{slot}}}" in sentence})
        text = sentence.format(**order)
        turns.append({"speaker": "user", "utterance": text, "state": {"bouquet": dict(order)}})
        turns.append({"speaker": "system", "utterance": "Certainly. Anything else?"})
    return {"dataset": "florist", "data_split": split, "dialogue_id": f"florist-{number}", "turns": turns}


random.seed(0)
data, model = Path(sys.argv[1], "data"), Path(sys.argv[1], "model")
data.mkdir(parents=True)
dialogues = [dialogue(number, "train" if number < 20 else "validation") for number in range(30)]
(data / "dialogues.json").write_text(json.dumps(dialogues))
(data / "ontology.json").write_text(json.dumps({"state": {"bouquet": dict.fromkeys(VALUES, "")}}))

train = ["train", "--data", data, "--output", model, "--epochs", "4"]
subprocess.run([sys.executable, "-m", "convlab_topk_dst", *train], check=True)
print(Tracker.from_pretrained(model).track(["Some yellow tulips, please."])[-1])

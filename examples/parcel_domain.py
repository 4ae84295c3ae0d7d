"""Write dialogues about parcels, fine-tune on them, and count the names, addresses and codes that come out right.

No value of an open slot is in two dialogues, so the tracker has seen none of those that it is tested on.
It needs `pip install faker`.
"""

import argparse
import json
import random
import subprocess
import sys
from pathlib import Path

from faker import Faker

from convlab_topk_dst import Tracker

OPEN = {
    "recipient": "name of the person who receives the parcel",
    "address": "street address to which the parcel is delivered",
    "tracking code": "code that identifies the parcel",
    "email": "e-mail address for updates on the delivery",
}
SPEEDS = {"standard": ["standard", "regular"], "express": ["express", "fast"], "overnight": ["overnight", "next-day"]}
SLOTS = {
    **{slot: {"description": text, "is_categorical": False} for slot, text in OPEN.items()},
    "speed": {"description": "how fast the parcel travels", "is_categorical": True, "possible_values": list(SPEEDS)},
}

# The phrasings are parted by "|". The last of each kind is kept out of the train split.
STATEMENTS = {
    "recipient": "it's for {}|the recipient is {}|{} will sign for it|put {} on the label|address it to {}"
    "|it should go to {}|{} is expecting it|hand it to {}|the addressee is {}",
    "address": "deliver it to {}|the address is {}|it should go to {}|they live at {}|drop it off at {}"
    "|{} is the delivery address|send it to {}|the driver should come to {}",
    "tracking code": "the tracking code is {}|my reference is {}|it's parcel {}|the receipt says {}"
    "|{} is the number on the label|the code is {}|I'm asking about shipment {}",
    "email": "my email is {}|send updates to {}|you can write to {}|mail the receipt to {}|use {} for notifications"
    "|{} is my e-mail address|keep me posted at {}",
    "speed": "make it {}|I'd like {} delivery|{} shipping is fine|send it by {} post|I'll pay for the {} service",
}
QUESTIONS = {
    "recipient": "Who is it for?|What is the recipient's name?|Who will sign for it?|Whose name goes on the label?",
    "address": "Where should it go?|What is the delivery address?|Which street and number?|Where do we bring it?",
    "tracking code": "What is the tracking code?|Do you have a reference?|Which parcel is it?|Can you read it out?",
    "email": "What is your email?|Where can we send updates?|Which e-mail should we use?|How do we write to you?",
    "speed": "How fast should it travel?|Which service?|Standard, express or overnight?|How urgent is it?",
}
OPENINGS = "Hello.|Hi there!|I've sent a parcel.|I need to change a delivery.|Good morning.|It's about a package."
ANSWERS = "{}|{}.|{}, please.|That would be {}.|It's {}, I think.|Let me check... {}.|One moment. {}, thanks."
CORRECTIONS = "Sorry, {}.|Wait, I got that wrong: {}.|Actually, {} instead.|No, {}.|My mistake, {}."
ECHOES = "Noted.|Thank you.|I have {}.|{}, got it.|Very well.|That's {}, then."
ASIDES = "How much will it cost?|It's rather fragile.|Is it insured?|It weighs about 3 kilos.|Do you work on Sundays?"
CLOSINGS = "That's all, thanks.|No, goodbye.|Nothing else.|Great, thank you!|We're done."


class Writer:
    def __init__(self):
        self.random, self.used = random.Random(0), set()
        self.faker = Faker(["en_GB", "en_US", "en_IE", "en_IN"])
        Faker.seed(0)

    def pick(self, phrasings):
        choices = phrasings.split("|")
        return self.random.choice(choices[:-1] if self.split == "train" else choices)

    def new_value(self, slot):
        """Put a value into the state, and return the words for it."""
        if slot == "speed":
            self.state[slot] = self.random.choice([speed for speed in SPEEDS if speed != self.state[slot]])
            return self.random.choice(SPEEDS[self.state[slot]])
        faker = self.faker
        shape = self.random.choice(["??#########GB", "??-#####", "1Z#??####", "###-###-###", "?#?###"])
        value = {
            "recipient": f"{faker.first_name()} {faker.last_name()}",
            "address": f"{self.random.randint(1, 240)} {faker.last_name()} {faker['en_GB'].street_suffix().title()}",
            "tracking code": faker.bothify(shape).upper(),
            "email": faker.email(),
        }[slot]
        if value.lower() in self.used:
            return self.new_value(slot)
        self.used.add(value.lower())
        self.state[slot] = value
        return value

    def statement(self, slots):
        return " and ".join(self.pick(STATEMENTS[slot]).format(self.new_value(slot)) for slot in slots)

    def sentence(self, slots):
        text = self.statement(slots)
        return f"{text[0].upper()}{text[1:]}." if text else ""

    def exchange(self, system, user):
        if system:
            self.turns.append({"speaker": "system", "utterance": system})
        user = user.lower() if self.random.random() < 0.15 else user
        self.turns.append({"speaker": "user", "utterance": user.strip(), "state": {"parcel": dict(self.state)}})

    def dialogue(self, split, number):
        self.split, self.state, self.turns = split, dict.fromkeys(SLOTS, ""), []
        wanted, first = self.random.sample(list(SLOTS), self.random.randint(3, 5)), self.random.randint(0, 2)
        self.exchange("", f"{self.pick(OPENINGS)} {self.sentence(wanted[:first])}")
        echo, wanted = "Certainly.", wanted[first:]
        while wanted:
            slot = wanted.pop()
            if self.random.random() < 0.55:
                answer = self.pick(ANSWERS).format(self.new_value(slot))
            else:
                answer = self.sentence([slot, wanted.pop()] if wanted and self.random.random() < 0.4 else [slot])
            self.exchange(f"{echo} {self.pick(QUESTIONS[slot])}", answer)
            echo = self.pick(ECHOES).format(self.state[slot])
            if self.random.random() < 0.15:
                self.exchange(echo, self.pick(ASIDES))
                echo = "I will find out."
        if self.random.random() < 0.35:
            slot = self.random.choice([slot for slot, value in self.state.items() if value])
            self.exchange(f"{echo} Is everything right?", self.pick(CORRECTIONS).format(self.statement([slot])))
            echo = "I have changed it."
        self.exchange(f"{echo} Anything else?", self.pick(CLOSINGS))
        return {"dataset": "parcels", "data_split": split, "dialogue_id": f"{split}-{number}", "turns": self.turns}


def make_dialogues(size):
    writer, sizes = Writer(), {"train": size, "validation": max(size // 6, 2), "test": max(size // 3, 30)}
    return [writer.dialogue(split, number) for split, count in sizes.items() for number in range(count)]


def report(tracker, dialogues):
    """Compare each dialogue's last state with its labels, case aside."""
    right = {slot: [] for slot in SLOTS}
    for dialogue, states in zip(dialogues, tracker.track_batch(dialogues)):
        for slot, value in dialogue["turns"][-1]["state"]["parcel"].items():
            if value:
                right[slot].append(states[-1]["parcel"][slot].lower() == value.lower())
    for slot, hits in right.items():
        print(f"{slot}: {sum(hits)} of {len(hits)}")
    unseen = [one for slot in OPEN for one in right[slot]]
    print(f"unseen values right: {sum(unseen) / len(unseen):.1%}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="gets data/ and model/")
    parser.add_argument("--size", type=int, default=20, help="how many dialogues to train on (default: 20)")
    parser.add_argument("--epochs", default="0", help="(default: chosen from the size)")
    options = parser.parse_args()

    data, model, dialogues = options.folder / "data", options.folder / "model", make_dialogues(options.size)
    ontology = {"state": {"parcel": dict.fromkeys(SLOTS, "")}, "domains": {"parcel": {"slots": SLOTS}}}
    if data.exists():
        parser.error(f"{data} exists; name a new folder")
    data.mkdir(parents=True)
    (data / "dialogues.json").write_text(json.dumps(dialogues, indent=1))
    (data / "ontology.json").write_text(json.dumps(ontology, indent=1))

    train = ["train", "--data", data, "--output", model, "--epochs", options.epochs]
    if failed := subprocess.call([sys.executable, "-m", "convlab_topk_dst", *map(str, train)]):
        sys.exit(failed)
    report(Tracker.from_pretrained(model), [dialogue for dialogue in dialogues if dialogue["data_split"] == "test"])


if __name__ == "__main__":
    main()

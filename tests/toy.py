"""A made-up data set about cafes and bicycles, and a tiny encoder for it. Neither needs a download."""

import json
import random
import tempfile
import zipfile
from dataclasses import replace
from itertools import permutations
from pathlib import Path

import torch

from convlab_topk_dst.data.corpus import load_corpus
from convlab_topk_dst.data.dialogues import Dialogue, Exchange
from convlab_topk_dst.data.ontology_builder import build_ontology
from convlab_topk_dst.text import TYPED
from convlab_topk_dst.training.plan import make_plan
from convlab_topk_dst.training.start import from_encoder

DRINKS = ["tea", "coffee", "cocoa"]
PLACES = ["harbour", "market", "park"]
CAFES = ["The Copper Kettle", "Blue Door", "Juniper's"]
STATE = {"cafe": {"drink": "", "place": "", "name": ""}, "bike": {"place": "", "time": "", "basket": ""}}
"""No dialogue fills bike/basket."""
SCHEMA = [
    {"title": "cafe", "properties": {"drink": {"enum": DRINKS}, "place": {"enum": PLACES}, "name": {"type": "string"}}},
    {
        "title": "bike",
        "properties": {
            "place": {"enum": PLACES},
            "time": {"type": "string", "format": "time"},
            "basket": {"type": "boolean"},
        },
    },
]
TINY = {"width": 32, "heads": 2, "feed_forward": 32, "inner_width": 16, "domain_heads": 2, "slot_heads": 2}
QUICK = {"precision": "fp32", "encoder_learning_rate": 3e-3, "learning_rate": 3e-3, "word_dropout": 0.0}
_MOVES = [
    ("I want to drink {}.", "cafe", "drink", DRINKS),
    ("Find me a cafe by the {}.", "cafe", "place", PLACES),
    ("I like the cafe called {}.", "cafe", "name", CAFES),
    ("Leave a bike at the {}.", "bike", "place", PLACES),
    ("I need the bike at {}.", "bike", "time", ["09:15", "13:30", "17:45"]),
]
_ANSWERS = ["Sure. What else?", "Done.", "Very well."]


def dialogue(rng, split, number):
    state, turns = json.loads(json.dumps(STATE)), []
    for sentence, domain, slot, values in rng.sample(_MOVES, rng.randint(2, 4)):
        state[domain][slot] = rng.choice(values)
        turns += [_user(sentence.format(state[domain][slot]), state, []), _system(rng.choice(_ANSWERS))]
    if rng.random() < 0.5:
        turns += [_user("What is the phone number?", state, [("request", "cafe", "phone")]), _system("It is 555.")]
    turns += [_user("Thanks.", state, [("thank", "general", "")]), _system("Bye.")]
    return {"dataset": "toy", "data_split": split, "dialogue_id": f"toy-{split}-{number}", "turns": turns}


def mistakes(tracker):
    """The dialogues that the tracker gets wrong: of all that have two wishes, and of 200 drawn afresh."""
    wishes = [
        (text.format(value), f"{domain}/{slot}", value) for text, domain, slot, values in _MOVES for value in values
    ]
    cases = [
        ([first, "Done.", second], [{label: value}, {label: value, other: later}])
        for (first, label, value), (second, other, later) in permutations(wishes, 2)
        if label != other
    ]
    rng = random.Random(1)
    for number in range(200):
        turns = dialogue(rng, "fresh", number)["turns"][:-1]
        cases.append(([turn["utterance"] for turn in turns], [filled(turn["state"]) for turn in turns[::2]]))
    tracked = tracker.track_batch([texts for texts, _ in cases])
    return [texts for (texts, wanted), states in zip(cases, tracked) if list(map(filled, states)) != wanted]


def _user(text, state, acts):
    binary = [dict(zip(("intent", "domain", "slot"), act)) for act in acts]
    return {
        "speaker": "user",
        "utterance": text,
        "state": json.loads(json.dumps(state)),
        "dialogue_acts": {"binary": binary},
    }


def _system(text):
    return {"speaker": "system", "utterance": text}


def files(train=64, held_out=12):
    rng = random.Random(0)
    sizes = {"train": train, "validation": held_out, "test": held_out}
    return {
        "dialogues.json": [dialogue(rng, split, number) for split, size in sizes.items() for number in range(size)],
        "ontology.json": {"state": json.loads(json.dumps(STATE))},
        "cafe_db.json": [{"name": name} for name in [*CAFES, "Old Mill Bakery"]],
    }


def files_of(dialogues, state, slots=None):
    """A data set of dialogues that are both its train and its validation split.

    Each turn is what the user says, and the values that it sets by ``domain/slot``. ``slots`` has the ontology's
    entries by the same labels.
    """
    raw, domains = [], {}
    for script in dialogues:
        now, turns = json.loads(json.dumps(state)), []
        for text, changes in script:
            for label, value in changes.items():
                now[label.split("/")[0]][label.split("/")[1]] = value
            turns += [_user(text, now, []), _system("Done.")]
        raw.append({"turns": turns, "domains": [domain for domain in now if any(now[domain].values())]})
    for label, entry in (slots or {}).items():
        domains.setdefault(label.split("/")[0], {"slots": {}})["slots"][label.split("/")[1]] = entry
    return {
        "dialogues.json": [{**dialogue, "data_split": split} for split in ("train", "validation") for dialogue in raw],
        "ontology.json": {"state": state, "domains": domains},
    }


def labelled(ontology, *turns):
    """Each turn is what the user says, after the system if that is given first, and the values that it adds."""
    keys, states = {}, []
    for *_, changes in turns:
        keys.update({label: ontology.key(value) for label, value in changes.items()})
        states.append(ontology.state([keys.get(label, "") for label in ontology.index]))
    exchanges = [Exchange(*("Yes?", *turn[:-1])[-2:]) for turn in turns]
    return Dialogue("", "train", exchanges, states, [frozenset()] * len(turns))


def corpus(content=None):
    with tempfile.TemporaryDirectory() as scratch:
        return load_corpus(write_zip(Path(scratch, "data.zip"), content or files()))


def tiny(preset, encoder, **changes):
    """The settings that make a preset tiny."""
    window = {} if preset.endswith("-paper") else {"window": 2}
    return {**TINY, **window, **QUICK, "encoder": encoder, **changes}


def plan(name, encoder, **changes):
    return make_plan(name, None, tiny(name, encoder, **changes))


def preset(name, encoder, **changes):
    return plan(name, encoder, **changes).preset


def untrained(name, encoder, data):
    """A tiny checkpoint for a corpus, with random weights."""
    config = preset(name, encoder).model
    torch.manual_seed(0)
    ontology = build_ontology(data, data.split("train"), spans=config.context == "window")
    if config.context == "window":
        ontology = replace(ontology, normaliser=TYPED, holds=True, lower_case=True)
    checkpoint = from_encoder(config, ontology)
    checkpoint.model.eval()
    return checkpoint


def filled(state):
    return {f"{domain}/{slot}": value for domain, slots in state.items() for slot, value in slots.items() if value}


def write_zip(path, content):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, file in content.items():
            archive.writestr(f"data/{name}", file if isinstance(file, bytes) else json.dumps(file))
    return path


def write_encoder(folder, **changes):
    from tokenizers.implementations import BertWordPieceTokenizer
    from transformers import BertConfig, BertModel, BertTokenizerFast

    text = " ".join([*DRINKS, *PLACES, *CAFES, *_ANSWERS, *(move[0] for move in _MOVES), "what phone number thanks"])
    words = sorted({word.strip(".?{}").lower() for word in text.split()} - {""})
    characters = "abcdefghijklmnopqrstuvwxyz0123456789.,?:"
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *words, *characters, *(f"##{c}" for c in characters)]
    vocabulary = {piece: number for number, piece in enumerate(dict.fromkeys(pieces))}
    folder.mkdir(exist_ok=True)
    BertWordPieceTokenizer(vocabulary).save(str(folder / "tokenizer.json"))
    BertTokenizerFast.from_pretrained(folder).save_pretrained(folder)
    torch.manual_seed(0)
    sizes = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 2, "intermediate_size": 64}
    sizes.update(changes)
    config = BertConfig(vocab_size=len(vocabulary), max_position_embeddings=128, initializer_range=0.1, **sizes)
    BertModel(config).save_pretrained(folder)
    return folder


def flags(encoder, preset="topk", **changes):
    """The ``--set`` that makes a preset tiny."""
    return ["--set", *(f"{key}={value}" for key, value in tiny(preset, encoder, **changes).items())]

"""A made-up data set about cafes and bicycles, and a tiny encoder for it. Neither needs a download."""

import json
import random
import zipfile

import torch

DRINKS = ["tea", "coffee", "cocoa"]
PLACES = ["harbour", "market", "park"]
CAFES = ["The Copper Kettle", "Blue Door", "Juniper's"]
STATE = {"cafe": {"drink": "", "place": "", "name": ""}, "bike": {"place": "", "time": "", "basket": ""}}
"""No dialogue fills bike/basket."""
TINY = {"width": 32, "heads": 2, "feed_forward": 32, "inner_width": 16, "domain_heads": 2, "slot_heads": 2, "window": 2}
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


def files(train=64):
    rng = random.Random(0)
    sizes = {"train": train, "validation": 12, "test": 12}
    return {
        "dialogues.json": [dialogue(rng, split, number) for split, size in sizes.items() for number in range(size)],
        "ontology.json": {"state": json.loads(json.dumps(STATE))},
        "cafe_db.json": [{"name": name} for name in [*CAFES, "Old Mill Bakery"]],
    }


def write_zip(path, content):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, own in content.items():
            archive.writestr(f"data/{name}", own if isinstance(own, bytes) else json.dumps(own))
    return path


def write_encoder(folder):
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
    config = BertConfig(vocab_size=len(vocabulary), max_position_embeddings=128, initializer_range=0.1, **sizes)
    BertModel(config).save_pretrained(folder)
    return folder


def flags(encoder, **changes):
    """The ``--set`` that makes a preset tiny."""
    return ["--set", *(f"{key}={value}" for key, value in {**TINY, **QUICK, "encoder": encoder, **changes}.items())]

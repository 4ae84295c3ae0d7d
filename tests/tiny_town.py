"""A made-up town with MultiWOZ's slots, in the files that ConvLab's simulator, rule policy and vectorisers read."""

import importlib.util
import json
import os
import pickle
import shutil
import sys
from itertools import product
from pathlib import Path

import pytest
import toy

AREAS, PRICES, DAYS = ["north", "east", "centre"], ["cheap", "expensive"], ["monday", "friday"]
FOODS, SIGHTS, STATIONS = ["italian", "thai"], ["museum", "park"], ["cambridge", "ely", "norwich"]
SLOTS = {
    "attraction": ["type", "name", "area"],
    "hotel": ["name", "area", "parking", "price range", "stars", "internet", "type", "book stay", "book day"],
    "restaurant": ["food", "price range", "name", "area", "book time", "book day"],
    "taxi": ["leave at", "destination", "departure", "arrive by"],
    "train": ["leave at", "destination", "day", "arrive by", "departure"],
    "hospital": ["department"],
}
BOOKINGS = {
    "hotel": {"people": ["2", "3"], "day": DAYS, "stay": ["2", "4"]},
    "restaurant": {"people": ["2", "5"], "day": DAYS, "time": ["12:30", "19:00"]},
    "train": {"people": ["1", "4"]},
}
WISHES = {
    "attraction": {"type": SIGHTS, "area": AREAS},
    "hotel": {"pricerange": PRICES, "area": AREAS},
    "restaurant": {"food": FOODS, "area": AREAS},
    "train": {"day": DAYS, "leaveAt": ["08:15", "13:30"], "departure": STATIONS, "destination": STATIONS},
}
DETAILS = {**dict.fromkeys(WISHES, ("phone", "postcode")), "train": ("price", "duration")}
_TIMETABLE = {"leaveAt": "15:00", "arriveBy": "15:40", "duration": "40 minutes", "price": "9 pounds"}
_LEAVING_DAYS = ["tuesday", "wednesday", "sunday"]
"""A stay may end on these, and ConvLab's goal generator crashes if no train runs then."""
_JOURNEYS = [*product(STATIONS, STATIONS, DAYS), *product(STATIONS, STATIONS, _LEAVING_DAYS)]
_TREES = ["alder", "birch", "hazel", "larch", "rowan", "sorrel"]


def _venues(ending, wishes, **fixed):
    """The evaluator takes only phone numbers of 11 digits, and postcodes of Cambridge's form."""
    rows = [dict(zip(wishes, values), **fixed) for values in product(*wishes.values())]
    contacts = ({"phone": f"0163296000{n}", "postcode": f"cb0{n}zz", "address": f"{n + 1} mill lane"} for n in range(6))
    return [{"name": f"{tree}{ending}", **row, **contact} for tree, row, contact in zip(_TREES, rows, contacts)]


DATABASE = {
    "attraction": _venues("combe", WISHES["attraction"]),
    "hotel": _venues("holme", WISHES["hotel"], type="hotel", stars="4", parking="yes", internet="yes"),
    "restaurant": _venues("mead", WISHES["restaurant"], pricerange="cheap"),
    "train": [
        {"trainID": f"TR{number:04}", "departure": start, "destination": end, "day": day, **_TIMETABLE}
        for number, (start, end, day) in enumerate(_JOURNEYS)
        if start != end
    ],
    "taxi": {"taxi_colors": ["green"], "taxi_types": ["van"]},
    "police": [{"name": "town police", "phone": "01632960099", "address": "9 quay road", "postcode": "cb09zz"}],
    "hospital": [{"department": "clinic", "phone": "01632960098", "address": "8 quay road", "postcode": "cb08zz"}],
}


def _evenly(values):
    return dict.fromkeys(values, 1 / len(values))


def _goal_model():
    """The tables of ConvLab's ``GoalGenerator``, in the order in which it unpickles them."""
    chances, values = {}, {}
    for domain, wishes in WISHES.items():
        parts = {"info": wishes, **({"book": BOOKINGS[domain]} if domain in BOOKINGS else {})}
        chances[domain] = {part: dict.fromkeys(slots, 1.0) for part, slots in parts.items()}
        chances[domain]["reqt"] = dict.fromkeys(DETAILS[domain], 0.6)
        values[domain] = {part: {slot: _evenly(slots[slot]) for slot in slots} for part, slots in parts.items()}
    orders = _evenly([*((domain,) for domain in WISHES), ("hotel", "train"), ("attraction", "restaurant")])
    combinations = {domain: {"info": {tuple(wishes): 1}} for domain, wishes in WISHES.items()}
    return chances, values, orders, dict.fromkeys(WISHES, 0.5), {}, combinations


def _turn(speaker, text, *acts):
    binary = [dict(zip(("intent", "domain", "slot"), act.split("/"))) for act in acts]
    return {"speaker": speaker, "utterance": text, "dialogue_acts": {"binary": binary}}


def _dialogues():
    """A vectoriser knows the acts that occur 50 times."""
    for number, domain in product(range(50), WISHES):
        detail, other = DETAILS[domain]
        informs = [f"inform/{domain}/{slot}" for slot in ("", *SLOTS[domain], "book people")]
        turns = [
            _turn("user", f"I am looking for a {domain}.", *informs),
            _turn("system", "Any wishes?", f"request/{domain}/{SLOTS[domain][0]}"),
            _turn(
                "user", f"No. Tell me its {detail} and {other}.", *(f"request/{domain}/{s}" for s in DETAILS[domain])
            ),
            _turn("system", "Here it is. Anything else?", f"inform/{domain}/{detail}", "reqmore/general/"),
        ]
        yield {"data_split": "train" if number else "validation", "turns": turns}


def write_data(folder):
    unified = shutil.copytree(Path(__file__).parent / "fixtures/town", folder / "unified_datasets/multiwoz21")
    state = {
        domain: dict.fromkeys([*slots, *(["book people"] if domain in BOOKINGS else [])], "")
        for domain, slots in SLOTS.items()
    }
    ontology = {"state": state, "domains": dict.fromkeys([*DATABASE, "general"], {})}
    toy.write_zip(unified / "data.zip", {"ontology.json": ontology, "dialogues.json": list(_dialogues())})
    files = {
        **{f"db/{domain}_db.json": json.dumps(rows).encode() for domain, rows in DATABASE.items()},
        **dict.fromkeys(["value_dict.json", "value_set.json"], json.dumps(dict.fromkeys(DATABASE, {})).encode()),
        "goal/new_goal_model.pkl": pickle.dumps(_goal_model()),
    }
    for name, content in files.items():
        (folder / "multiwoz" / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / "multiwoz" / name).write_bytes(content)


def convlab_with_data(root, real):
    """ConvLab finds its data beside its own code, and writes among it. So the tests import a copy of that code."""
    package = Path(importlib.util.find_spec("convlab").origin).parent
    for file in package.rglob("*"):
        if file.suffix in (".py", ".json") and file.stat().st_size < 500_000:
            copy = root / file.relative_to(package.parent)
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(file, copy)
    if real and (package.parent / "data/unified_datasets/multiwoz21/data.zip").exists():
        (root / "data").symlink_to(package.parent / "data")
    else:
        write_data(root / "data")

    before = _forget_convlab()
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(root)
        patch.setenv("PYTHONPATH", str(root), prepend=os.pathsep)
        yield root
    _forget_convlab()
    sys.modules.update(before)


def _forget_convlab():
    prefixes = ("convlab.", "data.", "convlab_topk_dst.pipeline.")
    return {name: sys.modules.pop(name) for name in list(sys.modules) if f"{name}.".startswith(prefixes)}

"""Taskmaster-4's coffee orders.

The source is google-research-datasets/Taskmaster. The states come from the API calls that follow each user turn.
Orders of several drinks are left out, as are dialogues whose calls and words disagree.
The descriptions are model-written.
"""

from __future__ import annotations

import json
import re
from pathlib import Path
from typing import Any

from .unified import Archive, Checkout, Utterance, run, slot, split_of

DOMAIN = "coffee_order"
CLOSED = {
    "milk": (
        "kind of milk in the drink",
        {
            "lactose free": r"lactose",
            "oat": r"\boat",
            "almond": r"almond",
            "non-fat": r"non.?fat|skim|fat.?free|no.fat",
            "2%": r"2 ?%|(two|2) percent",
            "whole": r"whole",
        },
    ),
    "sweetener": (
        "syrup, sauce or sweetener added to the drink",
        {
            "sugar-free vanilla": r"sugar.?free",
            "vanilla": r"vanil",
            "caramel": r"car[ae]?mel",
            "hazelnut": r"hazel",
            "chocolate": r"(?<!hot )(?<!hot-)chocolate",
            "honey": r"honey",
            "sugar": r"sugar",
        },
    ),
    "shots": (
        "number of espresso shots",
        {
            "single": r"single|(one|1) (espresso )?shot",
            "double": r"double|(two|2) (espresso )?shots",
            "triple": r"triple|(three|3) (espresso )?shots",
            "quadruple": r"quad|(four|4) (espresso )?shots",
        },
    ),
    "decaf": ("whether the drink should be decaffeinated", {"yes": r"de.?caf|(no|without) caffeine|caffeine.free"}),
    "iced": ("whether the drink should be iced", {"yes": r"\biced?\b"}),
    "order_type": (
        "whether the order is for here or to go",
        {
            "to go": r"to.?go\b|take.?(away|out)",
            "here": r"(for|it|drink) here|\"here\"|dine.in",
        },
    ),
}
QUESTIONS_ONLY = re.compile(r"template (13|14|15|16|17|25)")


def options_in(text: str) -> dict[str, str]:
    found: dict[str, str] = {}
    for name, (_, patterns) in CLOSED.items():
        for value, pattern in patterns.items():
            if re.search(pattern, text, re.IGNORECASE):
                found.setdefault(name, value)
    return found


def order_calls(utterance: dict[str, Any]) -> list[tuple[str, dict[str, Any]]]:
    notes = utterance.get("annotations", [])
    names = {note["context"]: note["value"] for note in notes if note["name"] == "api_call"}
    requests = [(names.get(note["context"], ""), note["value"]) for note in notes if note["name"] == "request"]
    return [(name, json.loads(request)) for name, request in requests if name.startswith(("add_", "update_"))]


def drink_in(item: str, text: str) -> str | None:
    parts = re.findall(r"[a-z]+", item.lower())
    match = re.search(r"\b" + r"\W+".join(parts) + r"(?: tea)?s?\b", text, re.IGNORECASE) if parts else None
    return match.group() if match else None


def turns_of(dialogue: dict[str, Any]) -> list[Utterance] | None:
    turns: list[Utterance] = []
    state: dict[str, str] = {}
    for utterance in dialogue["utterances"]:
        text = utterance["text"]
        change: dict[str, str] = {}
        if utterance["speaker"] != "user":
            turns.append(("system", text, {}))
            continue
        for name, request in order_calls(utterance):
            if name == "add_order_item":
                if "drink" in {**state, **change} or not (drink := drink_in(request["menu_item_id"], text)):
                    return None
                change["drink"] = drink
            chosen = [attribute["option"] for attribute in request.get("attributes", [])]
            chosen += [addon["addon_id"] for addon in request.get("addons", [])]
            change.update(options_in(json.dumps(chosen)))
        state.update(change)
        said = options_in(text)
        unsaid = change.items() - said.items() - {("drink", change.get("drink"))}
        if unsaid or (state and said.items() - state.items()):
            return None
        turns.append(("user", text, {(DOMAIN, name): value for name, value in change.items()}))
    return turns if state or QUESTIONS_ONLY.search(dialogue["scenario"]) else None


def convert(source: Path, output: Path) -> None:
    checkout, archive = Checkout(source), Archive("tm4")
    slots = {
        name: slot(text, [*values, "no"] if "yes" in values else values) for name, (text, values) in CLOSED.items()
    }
    archive.add_domain(DOMAIN, "Order a drink at a coffee bar", {"drink": slot("name of the drink ordered"), **slots})
    for path in checkout.paths(r"TM-4-2024/data/.*\.json"):
        for dialogue in checkout.json(path):
            try:
                turns = turns_of(dialogue)
            except (json.JSONDecodeError, KeyError):  # The workers typed parts of the calls.
                continue
            if turns:
                archive.add_dialogue(split_of(turns[0][1].lower()), dialogue["conversation_id"], [DOMAIN], turns)
    archive.write(output)


if __name__ == "__main__":
    run(convert, __doc__)

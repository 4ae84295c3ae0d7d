"""The one-turn parts of the Berkeley Function Calling Leaderboard.

The source is ShishirPatil/gorilla. Splits go by the function's name, so test schemas are unseen. Left out: functions
taken from SGD, which would leak its unseen services; text that is not English; and text with contact details or keys.
"""

from __future__ import annotations

import re
from pathlib import Path
from typing import Any

from .calls import CallDialogue, FunctionCall, add_call_dialogues
from .unified import Archive, Checkout, identifier, run, split_of

FOLDER = "berkeley-function-call-leaderboard/bfcl_eval/data"
PARTS = ("live_simple", "live_multiple", "simple_python", "multiple")
FROM_SGD = re.compile(r"[A-Za-z]+_\d_")
ENGLISH = re.compile(r"(?i)\b(the|what|is|for|of|to|in|my|with|and|you|please|how)\b")
PRIVATE = re.compile(r"(?i)\w@\w|\d{9}|\d{3}[ -]\d{3}[ -]\d{4}|password|token|api.?key|secret")


def first_choices(arguments: dict[str, Any]) -> dict[str, Any]:
    """Each argument, at any depth, lists its accepted values."""

    def chosen(value: Any) -> Any:
        if isinstance(value, dict):
            return first_choices(value)
        return [chosen(item) for item in value] if isinstance(value, list) else value

    accepted = {
        key: [value for value in values if value != ""] for key, values in arguments.items() if isinstance(values, list)
    }
    return {key: chosen(values[0]) for key, values in accepted.items() if values}


def optional(arguments: dict[str, Any], prefix: str = "") -> frozenset[str]:
    names: set[str] = set()
    for key, values in arguments.items():
        for value in values if isinstance(values, list) else []:
            if value in ("", None):
                names.add(prefix + identifier(key))
            elif isinstance(value, dict):
                names |= optional(value, f"{prefix}{identifier(key)}_")
    return frozenset(names)


def convert(source: Path, output: Path) -> None:
    checkout, archive, examples, seen = Checkout(source), Archive("bfcl"), [], set()
    for part in PARTS:
        answer_path = f"{FOLDER}/possible_answer/BFCL_v4_{part}.json"
        answers = {row["id"]: row["ground_truth"] for row in checkout.json_lines(answer_path)}
        for row in checkout.json_lines(f"{FOLDER}/BFCL_v4_{part}.json"):
            messages = [message for message in row["question"][0] if message["role"] != "system"]
            text = messages[0]["content"]
            if row["id"] not in answers or len(messages) > 1 or len(text) > 600 or text in seen:
                continue
            ((name, arguments),) = answers[row["id"]][0].items()
            function = next((offered for offered in row["function"] if offered["name"] == name), None)
            is_english = text.isascii() and ENGLISH.search(text)
            if function and is_english and not FROM_SGD.match(name) and not PRIVATE.search(text):
                seen.add(text)
                call = FunctionCall(function, first_choices(arguments), 1, optional(arguments))
                examples.append(CallDialogue(row["id"], split_of(identifier(name), test=0.2), [("user", text)], [call]))
    add_call_dialogues(archive, examples)
    archive.write(output)


if __name__ == "__main__":
    run(convert, __doc__)

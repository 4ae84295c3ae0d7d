"""ACEBench's English "normal" dialogues.

The source is chenchen0103/ACEBench. The steps of a multi-turn case are joined into one dialogue.
"""

from __future__ import annotations

import re
from collections import defaultdict
from pathlib import Path
from typing import Any

from .calls import CallDialogue, FunctionCall, add_call_dialogues
from .unified import Archive, Checkout, identifier, run, split_of

FOLDER = "data_all/data_en"
PARTS = r"data_normal_(atom_\w+|multi_turn_\w+|similar_api|single_turn_single_function)\.json"


def turns_of(question: str) -> list[tuple[str, str]]:
    """Without the system turns that are calls."""
    parts = re.split(r"(?m)^(user|system):", question)[1:]
    turns = [(speaker, text.strip()) for speaker, text in zip(parts[::2], parts[1::2])]
    return [(speaker, text) for speaker, text in turns if speaker == "user" or not text.startswith("[")]


def calls_of(row: dict[str, Any], truth: Any) -> list[FunctionCall]:
    functions = {}
    for function in row["function"]:
        parameters = function.get("parameters") or function.get("arguments") or {}
        functions[function["name"]] = {**function, "parameters": parameters}
    after = len(turns_of(row["question"]))
    first = truth[0] if isinstance(truth, list) else truth
    named = [
        (name if name in functions else re.sub(r"_\d+$", "", name), arguments) for name, arguments in first.items()
    ]
    return [FunctionCall(functions[name], arguments, after) for name, arguments in named if name in functions]


def convert(source: Path, output: Path) -> None:
    checkout, archive, cases = Checkout(source), Archive("acebench"), defaultdict(list)
    for path in checkout.paths(f"{FOLDER}/{PARTS}"):
        answer_path = path.replace(FOLDER, f"{FOLDER}/possible_answer")
        answers = {row["id"]: row["ground_truth"] for row in checkout.json_lines(answer_path)}
        for row in checkout.json_lines(path):
            case = row["id"].rpartition("_")[0] if "multi_turn" in path else row["id"]
            cases[case].append((turns_of(row["question"]), calls_of(row, answers[row["id"]])))
    examples = []
    for case, steps in cases.items():
        turns = steps[-1][0]
        calls = [call for so_far, step_calls in steps if so_far == turns[: len(so_far)] for call in step_calls]
        for call in calls:
            call.begins = max((other.after for other in calls if other.after < call.after), default=0)
        if calls:
            examples.append(CallDialogue(case, split_of(identifier(calls[0].function["name"]), test=0.2), turns, calls))
    add_call_dialogues(archive, examples)
    archive.write(output)


if __name__ == "__main__":
    run(convert, __doc__)

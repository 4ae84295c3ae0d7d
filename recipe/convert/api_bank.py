"""API-Bank's level 1 and 2 evaluation dialogues.

The source is AlibabaResearch/DAMO-ConvAI. The schemas are literals in its classes, which are parsed and never run.
"""

from __future__ import annotations

import ast
from pathlib import Path
from typing import Any

from .calls import CallDialogue, FunctionCall, add_call_dialogues
from .unified import Archive, Checkout, run, split_of

SAMPLES = "api-bank/lv1-lv2-samples/"
PLUMBING = ("ToolSearcher", "GetToday", "CheckToken")


def functions_in(source: str) -> dict[str, dict[str, Any]]:
    functions = {}
    for node in ast.parse(source).body:
        if isinstance(node, ast.ClassDef):
            assignments = (line for line in node.body if isinstance(line, ast.Assign))
            fields = {getattr(line.targets[0], "id", ""): line.value for line in assignments}
            if {"description", "input_parameters"} <= fields.keys() and node.name not in PLUMBING:
                functions[node.name] = {
                    "name": node.name,
                    "description": ast.literal_eval(fields["description"]),
                    "parameters": {"properties": ast.literal_eval(fields["input_parameters"])},
                }
    return functions


def convert(source: Path, output: Path) -> None:
    checkout, archive, examples = Checkout(source), Archive("api_bank"), []
    functions: dict[str, dict[str, Any]] = {}
    for path in checkout.paths(r"api-bank/apis/\w+\.py"):
        functions.update(functions_in(checkout.text(path)))
    for path in checkout.paths(rf"{SAMPLES}.*\.jsonl"):
        turns: list[tuple[str, str]] = []
        calls: list[FunctionCall] = []
        for row in checkout.json_lines(path):
            if row["role"] != "API":
                turns.append(("user" if row["role"] == "User" else "system", row["text"]))
            elif row["api_name"] in functions:
                begins = max((call.after for call in calls if call.function["name"] != "GetUserToken"), default=0)
                calls.append(FunctionCall(functions[row["api_name"]], row["param_dict"], len(turns), begins=begins))
        if calls:
            name = path[len(SAMPLES) : -len(".jsonl")]
            examples.append(CallDialogue(name, split_of(turns[0][1]), turns, calls))
    add_call_dialogues(archive, examples)
    archive.write(output)


if __name__ == "__main__":
    run(convert, __doc__)

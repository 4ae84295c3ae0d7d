"""Seal-Tools' model-written requests, as one-turn dialogues.

The source is fairyshine/Seal-Tools. Its train file is not used: the dev and in-domain test files are our train split,
and the out-of-domain test file is halved into validation and test.
"""

from __future__ import annotations

from pathlib import Path

from .calls import CallDialogue, FunctionCall, add_call_dialogues
from .unified import Archive, Checkout, run, split_of


def convert(source: Path, output: Path) -> None:
    checkout, archive, examples = Checkout(source), Archive("seal_tools"), []
    functions = {
        tool["api_name"]: {
            "name": tool["api_name"],
            "description": tool["api_description"],
            "parameters": {"properties": tool["parameters"]},
        }
        for tool in checkout.json_lines("Seal-Tools_Dataset/tool.jsonl")
    }
    for file in ("dev", "test_in_domain", "test_out_domain"):
        for row in checkout.json_lines(f"Seal-Tools_Dataset/{file}.jsonl"):
            calls = []
            for call in row["calling"]:
                # The others are the results of earlier calls.
                given = {name: value for name, value in call["parameters"].items() if "API_call" not in str(value)}
                calls.append(FunctionCall(functions[call["api"]], given, 1))
            split = split_of(row["id"], 0.5, 0.5) if file == "test_out_domain" else "train"
            examples.append(CallDialogue(row["id"], split, [("user", row["query"])], calls))
    add_call_dialogues(archive, examples)
    archive.write(output)


if __name__ == "__main__":
    run(convert, __doc__)

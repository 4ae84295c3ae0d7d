"""SGD-X's five paraphrases of SGD's schemas.

The source is google-research-datasets/dstc8-schema-guided-dialogue. Services and slots correspond by position.
"""

from __future__ import annotations

import json
from pathlib import Path
from typing import Any

from .unified import Checkout, run


def label(entry: dict[str, Any], key: str = "name") -> dict[str, Any]:
    return {"name": entry[key], "description": entry["description"]}


def paired(originals: list[Any], paraphrases: list[Any]) -> list[tuple[Any, Any]]:
    assert len(originals) == len(paraphrases)
    return list(zip(originals, paraphrases))


def convert(source: Path, output: Path) -> None:
    checkout = Checkout(source)
    variants: dict[str, dict[str, Any]] = {f"v{number}": {} for number in range(1, 6)}
    for variant, services in variants.items():
        for split in ("train", "dev", "test"):
            paraphrases = checkout.json(f"sgd_x/data/{variant}/{split}/schema.json")
            for original, new in paired(checkout.json(f"{split}/schema.json"), paraphrases):
                pairs = paired(original["slots"], new["slots"])
                assert new["service_name"] == original["service_name"] + variant[1]
                assert all(old["possible_values"] == reworded["possible_values"] for old, reworded in pairs)
                service = {
                    **label(new, "service_name"),
                    "slots": {old["name"]: label(reworded) for old, reworded in pairs},
                }
                assert services.setdefault(original["service_name"], service) == service
    output.parent.mkdir(parents=True, exist_ok=True)
    output.write_text(json.dumps(variants, indent=1), encoding="utf-8")


if __name__ == "__main__":
    run(convert, __doc__)

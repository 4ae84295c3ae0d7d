"""What each repair is worth: how many of 2.1's validation turns have 2.4's corrected labels once they are repaired."""

from __future__ import annotations

from argparse import ArgumentParser
from pathlib import Path

from tabulate import tabulate

from convlab_topk_dst.data.corpus import load_corpus
from convlab_topk_dst.training.plan import read_source

from . import REPAIRS, repair


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="the folder of recipe/convert/README.md")
    archives, checkpoint = parser.parse_args().data / "unified_datasets", read_source("topk")
    ontology = checkpoint.ontology
    uncorrected = {tuple(one.exchanges): one for one in load_corpus(archives / "multiwoz21").split("validation")}
    left_out = {"nothing": [], **{name: [name] for name in REPAIRS}, "all": list(REPAIRS)}
    agreeing: dict[str, list[bool]] = {name: [] for name in left_out}
    for corrected in load_corpus(archives / "multiwoz24").split("validation"):
        dialogue = uncorrected[tuple(corrected.exchanges)]
        turns = list(map(checkpoint.featurizer.turn, dialogue.exchanges))
        for name, without in left_out.items():
            labels, _ = repair(dialogue, turns, [ontology.keys(s or {}) for s in dialogue.states], ontology, without)
            agreeing[name] += [keys == ontology.keys(state or {}) for keys, state in zip(labels, corrected.states)]
    rows = [(name, 100 * sum(turns) / len(turns)) for name, turns in agreeing.items()]
    print(tabulate(rows, ["left out", "turns that agree"], floatfmt=".1f"))


if __name__ == "__main__":
    main()

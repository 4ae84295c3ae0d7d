"""Run ConvLab's user simulator against an agent with the tracker, beside RuleDST on gold acts."""

from __future__ import annotations

import json
from argparse import ArgumentParser, Namespace

from .options import add_model, model_options, positive


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--dialogues", type=positive, default=500, metavar="N", help="in each row (default: 500)")
    parser.add_argument("--seed", type=positive, default=1000, help="the first dialogue's (default: 1000)")
    parser.add_argument("--json", action="store_true", help="print the figures as JSON")
    parser.add_argument(
        "--without", metavar="RULE", nargs="+", action="extend", default=[], help="leave out these decoding rules"
    )
    add_model(parser)


def run(options: Namespace) -> None:
    from ..pipeline.components import TrackerDST
    from ..pipeline.simulation import Simulation, gold_tracker, summarise
    from .tables import table

    dst = TrackerDST(options.model, spelling="database", **model_options(options))
    dst.tracker = dst.tracker.without(*options.without)
    model = f"{options.model} without {', '.join(options.without)}" if options.without else options.model
    ours, gold = Simulation(dst, on_text=True), Simulation(gold_tracker(), on_text=False)
    trained = {slot.domain for slot in dst.tracker.ontology.slots if slot.values}
    goals = {
        "trained domains": gold.seeds(options.seed, options.dialogues, trained),
        "all": gold.seeds(options.seed, options.dialogues),
    }
    results = []
    for name, simulation in ((f"{model} on text", ours), ("RuleDST on gold acts", gold)):
        outcomes = {found.seed: found for found in simulation.run(sorted(set().union(*goals.values())), name)}
        results += [(name, kind, summarise([outcomes[seed] for seed in seeds])) for kind, seeds in goals.items()]

    if options.json:
        rows = [
            {"tracker": name, "goals": kind, **{key: estimate._asdict() for key, estimate in figures.items()}}
            for name, kind, figures in results
        ]
        print(json.dumps(rows, indent=2))
        return
    print(f"{options.dialogues} dialogues in each row, from seed {options.seed}, with 95% intervals\n")
    cells = [
        [name, kind, *(estimate.show(digits=1 if key == "turns" else 3) for key, estimate in figures.items())]
        for name, kind, figures in results
    ]
    print(table(cells, ["tracker", "goals", *results[0][2]]))

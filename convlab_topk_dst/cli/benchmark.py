"""Time a tracker beside BERT-base and T5-small, through each interface, or under strain."""

from __future__ import annotations

import json
from argparse import ArgumentParser, Namespace
from typing import Any

from .options import add_data, add_model, load_tracker, model_options, positive


def add_arguments(parser: ArgumentParser) -> None:
    add_data(parser, split="validation")
    parser.add_argument("--dialogues", type=positive, default=30, metavar="N", help="the split's first (default: 30)")
    parser.add_argument("--bert", default="google-bert/bert-base-uncased", metavar="MODEL", help="the papers' encoder")
    parser.add_argument("--t5", default="google-t5/t5-small", metavar="MODEL", help="T5DST's base")
    instead = parser.add_mutually_exclusive_group()
    instead.add_argument("--interfaces", action="store_true", help="instead: each feature, as users call it")
    instead.add_argument(
        "--strain", action="store_true", help="instead: 500 turns, 10,000 values, and the split tracked 1 and 10 times"
    )
    parser.add_argument("--json", action="store_true", help="print the figures as JSON")
    add_model(parser)


def run(options: Namespace) -> None:
    from ..benchmark import interfaces, speed, strain
    from ..data.corpus import load_corpus
    from ..runtime.hardware import describe

    tracker, corpus = load_tracker(options), load_corpus(options.data)
    dialogues = corpus.split(options.split)
    loading, some = {"model_name_or_path": options.model, **model_options(options)}, dialogues[: options.dialogues]
    found: dict[str, Any] = {"hardware": describe(tracker.device), "precision": tracker.precision}
    found["path"] = tracker.engine.path
    if options.interfaces:
        placement = {"device": options.device, "precision": options.precision}
        timings = [
            *interfaces.of_tracker(tracker, some, dialogues),
            *interfaces.of_command({"model": options.model, **model_options(options)}, some[0]),
            *interfaces.of_schemas(corpus, some, placement),
        ]
        found["interfaces"] = [{"work": work, "milliseconds": time} for work, time in timings]
    elif options.strain:
        found["long_dialogue"] = strain.long_dialogue(tracker, some)
        found["many_values"] = strain.many_values(tracker, dialogues[: max(options.dialogues, 100)])
        found["many_dialogues"] = strain.many_dialogues(loading, dialogues, (1, 10))
    else:
        found.update(speed.measure_speed(tracker, loading, some, options.bert, options.t5))
    if options.json:
        print(json.dumps(found, indent=2))
    else:
        print(f"{options.model} on {found['hardware']}: {found['path']}\n")
        (_print_interfaces if options.interfaces else _print_strain if options.strain else _print_speed)(found)


def _print_interfaces(found: dict[str, Any]) -> None:
    from .tables import table

    print(table([(row["work"], f"{row['milliseconds']:,.1f}") for row in found["interfaces"]], ["work", "ms"]))


def _print_speed(found: dict[str, Any]) -> None:
    from .tables import table

    names = {"ours": "ours, from text to state", "bert": "BERT pass", "t5": "T5 generating the state"}
    names["int8_bert"] = "BERT pass in int8, on ONNX Runtime"
    times, rates = found["milliseconds"], found["turns_a_second"]
    rows = [(names[key], f"{a:.2f}", f"{b:.2f}", f"{a / times['ours'][0]:.1f}x") for key, (a, b) in times.items()]
    print(table(rows, [f"one turn of {found['turns']}", "median ms", "95th percentile", "ours is faster by"]))
    batched = [(names[key], f"{rate:.1f}", f"{rates['ours'] / rate:.1f}x") for key, rate in rates.items()]
    print(f"\n{table(batched, ['batched', 'turns a second', 'ours is faster by'])}")
    print(
        f"\nloads in {found['load_seconds']:.2f} s after its imports, of which torch takes "
        f"{found['import_torch_seconds']:.2f} s; peak memory {found['peak_megabytes']:.0f} MB"
    )


def _print_strain(found: dict[str, Any]) -> None:
    from .tables import table

    long, values = found["long_dialogue"], found["many_values"]
    costs = ", ".join(f"turn {turn} takes {time:.2f} ms" for turn, time in long["milliseconds"].items())
    print(f"long dialogue: {costs}; {long['still_there']} of turn 1's {long['slots_of_turn_1']} slots survive")
    print(
        f"{values['slot']} with {values['values']:,} values: added in {values['seconds_to_add']:.1f} s; "
        f"a turn goes from {values['milliseconds'][0]:.2f} to {values['milliseconds'][1]:.2f} ms; "
        f"{values['found']} of {values['said']} new names are tracked\n"
    )
    rows = [(f"{r['turns']:,}", f"{r['seconds']:.1f}", f"{r['peak_megabytes']:.0f}") for r in found["many_dialogues"]]
    print(table(rows, ["turns in one call", "seconds", "peak MB"]))

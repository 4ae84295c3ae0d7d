"""Watch a tracker follow a scripted dialogue inside a ConvLab PipelineAgent."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace

from .conversation import show_state
from .options import add_model, model_options


def add_arguments(parser: ArgumentParser) -> None:
    add_model(parser)


def run(options: Namespace) -> None:
    from ..pipeline.components import TrackerDST
    from ..pipeline.demo import scripted_dialogue

    dst = TrackerDST(options.model, spelling="database", **model_options(options))
    print(f"A PipelineAgent with {options.model}: {dst.tracker.checkpoint.model.config.architecture}\n")
    for utterance, state, answer in scripted_dialogue(dst):
        print(f"user:   {utterance}\n{show_state(state)}\nsystem: {answer}\n")

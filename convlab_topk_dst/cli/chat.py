"""Talk to an agent on ConvLab's database, or to one that fills in a schema, and see the state change."""

from __future__ import annotations

import sys
from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING, Any

from ..errors import TrackerError
from .conversation import show_state
from .options import add_model, add_schema, load_tracker

if TYPE_CHECKING:
    from ..tracking.tracker import Tracker


_CAMBRIDGE = {"attraction/name", "hotel/name", "restaurant/name"}
"""A tracker with these venues gets the agent on ConvLab's database."""


def add_arguments(parser: ArgumentParser) -> None:
    add_schema(parser)
    add_model(parser)


def run(options: Namespace) -> None:
    from ..pipeline.state import new_state, update_state

    tracker = load_tracker(options)
    agent, reason = _agent(tracker)
    if not agent:
        print(f"No agent will answer, but the state is still tracked: {reason}", file=sys.stderr)
    print("Type as the user. /new starts again; /quit or the end of input leaves.")
    if not agent:
        print("A line that starts with 'system:' is the system's turn.")
    state = new_state(tracker)
    while (line := _read_line()) != "/quit":
        if line == "/new" and agent:
            agent.init_session()
        elif line == "/new":
            state = new_state(tracker)
        elif agent:
            answer = agent.response(line)
            print(f"{show_state(getattr(agent, 'dst', agent).state)}\nsystem: {answer}")
        elif line.lower().startswith("system:"):
            state["history"].append(["sys", line.partition(":")[2]])
        else:
            update_state(tracker, state, line)
            print(show_state(state))


def _agent(tracker: Tracker) -> tuple[Any, str]:
    """The agent, or why there is none."""
    from ..pipeline.form_agent import FormAgent

    if tracker.ontology.typed and not tracker.ontology.venues.keys() >= _CAMBRIDGE:
        return FormAgent(tracker), ""
    try:
        from ..pipeline.chat_agent import chat_agent
        from ..pipeline.components import TrackerDST

        return chat_agent(TrackerDST(tracker, spelling="database")), ""
    except TrackerError as error:
        return None, str(error)


def _read_line() -> str:
    try:
        line = input("user:   ").strip()
    except EOFError:
        line = "/quit"
    except UnicodeDecodeError:
        raise TrackerError(f"the input is not {sys.stdin.encoding} text") from None
    if not sys.stdin.isatty():
        print(line)
    return line

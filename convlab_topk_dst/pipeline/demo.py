"""A scripted dialogue through a real ``PipelineAgent``. It needs none of ConvLab's data files."""

from __future__ import annotations

from typing import Any, Iterator

from ..data.acts import Acts, describe_acts
from .host import convlab_imports, quietly

with convlab_imports():
    from convlab.dialog_agent import PipelineAgent
    from convlab.nlg import NLG
    from convlab.policy import Policy

_SCRIPT: list[tuple[str, Acts]] = [
    ("Hi! I need a cheap guest house with free parking.", [["request", "hotel", "area", ""]]),
    ("The area doesn't matter.", [["recommend", "hotel", "name", "worth house"]]),
    ("Great, book it for two people, three nights from Friday.", [["book", "hotel", "", ""]]),
    ("I'd also like an Italian restaurant in the centre.", [["recommend", "restaurant", "name", "zizzi cambridge"]]),
    ("Actually, I'd rather eat at Golden Wok. What's their phone number?", [["inform", "restaurant", "phone", "0123"]]),
    ("Please book a table for the same group on the same day, at 7:20 pm.", [["book", "restaurant", "", ""]]),
    ("And I need a taxi from the hotel to the restaurant, leaving at 6:52 pm.", [["book", "taxi", "", ""]]),
    ("Thanks, that's all. Goodbye!", [["bye", "general", "", ""]]),
]


class _ScriptedPolicy(Policy):
    def init_session(self) -> None:
        self._answers = (answer for _, answer in _SCRIPT)

    def predict(self, state: dict[str, Any]) -> Acts:
        return next(self._answers)


class _PlainNLG(NLG):
    def generate(self, acts: Acts) -> str:
        return describe_acts(acts) or "Goodbye!"


def scripted_dialogue(dst: Any) -> Iterator[tuple[str, dict[str, Any], str]]:
    """What the user says, the agent's state after it, and the agent's answer."""
    with quietly():
        agent = PipelineAgent(None, dst, _ScriptedPolicy(), _PlainNLG(), name="sys")
    for utterance, _ in _SCRIPT:
        answer = agent.response(utterance)
        yield utterance, dst.state, answer

"""The agent that ``chat`` talks to. ConvLab's bot books the first row that it finds; this one asks first."""

from __future__ import annotations

import re
from typing import Any

from ..data.acts import Acts, well_formed
from ..data.history import History
from .rule_policy import UnifiedRulePolicy
from .simulation import Templates, rule_agent

_YES = re.compile(r"\W*(yes|yeah|yep|ok|okay|sure|please do)\b", re.IGNORECASE)
_MOST_CHOICES = 3
_QUESTIONS = {
    "book people": "How many people is it for?",
    "book day": "For which day?",
    "book time": "At what time?",
    "book stay": "For how many nights?",
}


def chat_agent(dst: Any) -> Any:
    return rule_agent(dst, policy=CarefulPolicy, templates=_Wording)


class CarefulPolicy(UnifiedRulePolicy):
    """Books once it has every detail, and only a venue that the user has named, was offered, or has agreed to."""

    def __init__(self) -> None:
        super().__init__()
        self.init_session()

    def init_session(self, **_: Any) -> None:
        super().init_session()
        self._open = ""  # The domain of a booking that was asked for, and is not yet made.
        self._proposed = ""  # The venue about which the last answer asked.
        self._agreed: dict[str, str] = {}
        self._told: set[str] = set()

    def predict(self, state: dict[str, Any], **_: Any) -> Acts:
        history, acts = History(state["history"]), well_formed(state["user_action"])
        informed = {domain for intent, domain, _, _ in acts if intent == "inform"}
        agrees = bool(self._proposed and _YES.match(history.last_utterance()))
        if agrees:
            self._agreed[self._open] = self._proposed
        elif any(domain == self._open and value and slot not in _QUESTIONS for _, domain, slot, value in acts):
            self._agreed.pop(self._open, None)
        belief = dict(state["belief_state"])
        if self._open in self._agreed and not belief[self._open]["name"]:
            belief[self._open] = {**belief[self._open], "name": self._agreed[self._open]}
        if agrees or self._open in informed:  # The bot books only in a turn that gives a detail.
            details = [(slot, value) for slot, value in belief[self._open].items() if slot in _QUESTIONS and value]
            acts += [["inform", self._open, slot, value] for slot, value in details]
        self._open = next((domain for _, domain, slot, _ in acts if slot in _QUESTIONS), self._open)

        answer: Acts = []
        for act in super().predict({**state, "belief_state": belief, "user_action": acts}):
            answer += self._booking(act, belief[act[1]], history) if act[0] == "book" else [act]
        if self._proposed and [act[0] for act in answer] == ["reqinfo"]:
            answer = [["request", self._open, "name", ""]]
        choices = [value for intent, _, _, value in answer if intent == "select"]
        self._proposed = choices[0] if len(choices) == 1 else ""
        # Repeating a name that the tracker may have mistaken is no offer.
        unsure = {self._proposed, *(own.get("name") for own in belief.values())}
        self._told.update(_letters(value) for _, _, slot, value in answer if slot == "name" and value not in unsure)
        return answer

    def _booking(self, act: list[str], slots: dict[str, str], history: History) -> Acts:
        """The booking, or the question that must come before it."""
        domain = self._open = act[1]
        name = slots.get("name")
        if name is not None and not self._is_chosen(domain, name, history):
            rows = self.policy.kb_result[domain.capitalize()][:_MOST_CHOICES]
            return [["select", domain, "name", row["name"]] for row in rows]
        needed = (slot for slot in slots if slot in (*_QUESTIONS, "departure", "destination", "day"))
        untimed = domain == "train" and not (slots["leave at"] or slots["arrive by"])
        missing = next((slot for slot in needed if not slots[slot]), "leave at" if untimed else None)
        if missing:
            return [["request", domain, missing, ""]]
        self._open = ""
        self._agreed.pop(domain, None)
        return [["book", domain, "name", name or f"the {domain}"], act]

    def _is_chosen(self, domain: str, name: str, history: History) -> bool:
        wanted = _letters(name)
        if wanted in ("", "dontcare"):
            return False
        named = any(wanted in _letters(turn.exchange.user) for turn in history.turns())
        return named or wanted in self._told or wanted == _letters(self._agreed.get(domain, ""))


def _letters(text: str) -> str:
    return re.sub(r"^the |\W", "", text.lower())


class _Wording(Templates):
    """ConvLab's templates lack some of these questions, and do not say what was booked."""

    def generate(self, acts: Acts) -> str:
        sentences, others = [], []
        choices = [value for intent, _, _, value in acts if intent == "select"]
        for intent, domain, slot, value in acts:
            if intent == "book":
                sentences.append(f"I have booked {value}." if slot == "name" else f"The reference is {value}.")
            elif intent == "request" and slot in _QUESTIONS:
                sentences.append(_QUESTIONS[slot])
            elif intent == "request" and slot == "name":
                sentences.append(f"Which {domain} shall I book?")
            elif intent != "select":
                others.append([intent, domain, slot, value])
        if choices:
            sentences.append(f"Shall I book {' or '.join(choices)}?")
        return " ".join(filter(None, [super().generate(others).strip(), *sentences]))

"""ConvLab's MultiWOZ rule policies, made to run on unified states and on current Pythons."""

from __future__ import annotations

import re
from types import SimpleNamespace
from typing import Any

from ..data.acts import Acts, well_formed
from ..data.history import History
from ..errors import TrackerError
from .host import convlab_imports
from .town import COLUMNS

with convlab_imports(data_files=True):
    from convlab.policy.rule.multiwoz import RulePolicy
    from convlab.policy.rule.multiwoz import policy_agenda_multiwoz as agenda
    from convlab.policy.rule.multiwoz.rule_based_multiwoz_bot import RuleBasedMultiwozBot, booking_info

_DESKS = ("police", "hospital")
"""ConvLab's database has them, but MultiWOZ has few dialogues about them, or none."""
_DOMAINS = ("attraction", "hotel", "restaurant", "taxi", "train", *_DESKS, "general")
_REPLIES = {"bye": "bye", "thank": "welcome"}


class UnifiedRulePolicy(RulePolicy):
    """Stands in for ``RulePolicy``, as the system (``character="sys"``) or as the simulated user (``"usr"``)."""

    def __init__(self, is_train: bool = False, character: str = "sys") -> None:
        policies = {"sys": _System, "usr": _User}
        if character not in policies:
            raise ValueError(f"character is {character!r}; it must be 'sys' or 'usr'")
        self.is_train, self.character = is_train, character
        self.policy: Any = policies[character]()
        self.info_dict: dict[str, Any] = {}


class _System(RuleBasedMultiwozBot):
    """Translates the state and the acts to ConvLab-2's layout, and the answer back."""

    def init_session(self, **_: Any) -> None:
        super().init_session()
        self.recommend_flag = -1

    def predict(self, state: dict[str, Any], **_: Any) -> Acts:
        # NotBook is the simulator's word for "do not book". Passed on, it makes the bot offer the train for ever.
        acts = [act for act in well_formed(state["user_action"]) if act[1] in _DOMAINS and act[2] != "notbook"]
        old = _old_state(state)
        acts = desk_requests(acts, History(state.get("history") or []).last_utterance()) or _grounded(acts, old)
        domains = dict.fromkeys(act[1] for act in acts)
        objections = [act for domain in domains for act in self._objections(domain, old)]
        settled = {domain for _, domain, _, _ in objections}
        answer = objections + self._answer([act for act in acts if act[1] not in settled], old)
        # With nothing to say the bot greets, and ConvLab's templates word a greeting as a farewell.
        reply = next((_REPLIES[intent] for intent in _REPLIES if any(act[0] == intent for act in acts)), "reqinfo")
        return answer or [[reply, "general", "", ""]]

    def _objections(self, domain: str, old: dict[str, Any]) -> Acts:
        """Why there is nothing to offer or book. The bot would take the first row that it finds."""
        wishes, booking = (old.get(domain, {}).get(part, {}) for part in ("semi", "book"))
        if wishes.get("name") and not self.db.query(domain, [["name", wishes["name"]]]):
            return [["nooffer", domain, "name", wishes["name"]]]
        if any(booking.values()) and not any(wishes.values()):
            return [["request", domain, "name" if "name" in wishes else "destination", ""]]
        return []

    def _answer(self, acts: Acts, old: dict[str, Any]) -> Acts:
        heard = _old_acts(acts or [["greet", "general", "", ""]])
        booked = [domain.lower() for _, domain, slot, _ in heard if slot in booking_info.get(domain, ())]
        answer = []
        for intent, domain, slot, value in super().predict({"belief_state": old, "user_action": heard}):
            if domain == "Booking":
                answer.append(["book", next(d for d in booked if self.kb_result.get(d.capitalize())), "ref", value])
            elif intent != "greet":
                answer.append(_unified_act(intent, domain, slot, str(value)))
        return answer or [["nooffer", domain.lower(), "", ""] for domain, rows in self.kb_result.items() if not rows]


def require_multiwoz(dst: Any) -> None:
    needed = {"attraction", "hotel", "restaurant", "taxi", "train"} - dst.state["belief_state"].keys()
    if needed:
        raise TrackerError(f"ConvLab's rule policy is MultiWOZ's, and the tracker lacks {', '.join(sorted(needed))}")


def desk_requests(acts: Acts, utterance: str) -> Acts:
    """A tracker gives a turn about a desk to the nearest domain that it knows. These go to the desk that is named."""
    words = set(re.findall(r"[a-z]+", utterance.lower()))
    named = [desk for desk in _DESKS if desk in words]
    if not named or any(value or intent == "bye" or domain in words - {*_DESKS} for intent, domain, _, value in acts):
        return []
    asked = [slot for intent, _, slot, _ in acts if intent == "request" and slot in ("phone", "address", "postcode")]
    return [["request", named[0], slot, ""] for slot in dict.fromkeys(asked or ["phone", "address"])]


def _grounded(acts: Acts, old: dict[str, Any]) -> Acts:
    """Without the requests that refer to nothing."""
    filled = [domain for domain, parts in old.items() if any([*parts["semi"].values(), *parts["book"].values()])]
    opened = {"general", *_DESKS, *filled, *(domain for intent, domain, _, _ in acts if intent == "inform")}
    return [act for act in acts if act[1] in opened]


def _old_state(state: dict[str, Any]) -> dict[str, Any]:
    old: dict[str, Any] = {"police": {"semi": {}, "book": {}}}
    for domain, slots in state["belief_state"].items():
        old[domain] = {
            "semi": {COLUMNS.get(slot, slot): value for slot, value in slots.items() if not slot.startswith("book ")},
            "book": {slot[5:]: value for slot, value in slots.items() if slot.startswith("book ")},
        }
    return old


def _old_acts(acts: Acts) -> Acts:
    return agenda.act_dict_to_flat_tuple(agenda.reverse_da(agenda.unified_format(acts)))


def _unified_act(intent: str, domain: str, slot: str, value: str) -> list[str]:
    try:
        return [intent.lower(), *agenda.normalize_domain_slot_value(domain, slot, value)]
    except Exception:  # ConvLab raises nothing narrower for a slot outside its ontology
        return [intent.lower(), domain.lower(), slot.lower(), value]


class _User(agenda.UserPolicyAgendaMultiWoz):
    """Its agenda passes a goal's ``keys()`` to ``random.sample``, which from Python 3.11 takes only sequences."""

    def init_session(self, goal: Any = None) -> None:
        self.reset_turn()
        self.goal = goal or agenda.Goal(self.goal_generator)
        self.domain_goals = self.goal.domain_goals
        listed = {
            domain: {part: _ListedKeys(slots) if isinstance(slots, dict) else slots for part, slots in parts.items()}
            for domain, parts in self.domain_goals.items()
        }
        self.agenda = agenda.Agenda(SimpleNamespace(domains=self.goal.domains, domain_goals=listed))


class _ListedKeys(dict):
    def keys(self) -> list[str]:  # type: ignore[override]
        return list(self)

"""The agent that ``chat`` talks to. It says only what the database holds, and books only what is complete.

ConvLab's rule policy and templates will not do for people: they word a wish as if it were a fact.
"""

from __future__ import annotations

import re
from typing import Any

from ..data.acts import Acts, well_formed
from ..data.history import History
from .host import convlab_imports, quietly
from .rule_policy import desk_requests, require_multiwoz
from .town import Row, Town, in_words

with convlab_imports():
    from convlab.dialog_agent import PipelineAgent
    from convlab.policy import Policy

_YES = re.compile(r"\W*(yes|yeah|yep|ok|okay|sure|please do)\b", re.IGNORECASE)
_BOOK = re.compile(r"^\W*(please )?(book|reserve)\b", re.IGNORECASE)
_DONE = re.compile(r"\b(bye|goodbye|that('?s|'ll| is| was| will)( be)? (all|everything)|nothing else)\b", re.IGNORECASE)
_THANKS = re.compile(r"\b(thanks?|cheers)\b", re.IGNORECASE)
_HELP = "I can help you find a restaurant, a hotel, an attraction, a train or a taxi. What are you looking for?"
_MOST_CHOICES = 3
_QUESTIONS = {
    "departure": "Where are you leaving from?",
    "destination": "Where are you going?",
    "day": "On which day?",
    "book people": "How many people is it for?",
    "book day": "For which day?",
    "book time": "At what time?",
    "book stay": "For how many nights?",
}


def chat_agent(dst: Any) -> Any:
    require_multiwoz(dst)
    with quietly():
        return PipelineAgent(None, dst, Clerk(), None, "sys")


class Clerk(Policy):
    """Answers in words. It books only a venue that the user has named, was offered, or has agreed to."""

    def __init__(self) -> None:
        self._town = Town()
        self.init_session()

    def init_session(self, **_: Any) -> None:
        self._topic = ""
        self._proposed = ""  # The venue about which the last answer asked.
        self._agreed: dict[str, str] = {}
        self._offered: set[str] = set()
        self._booked: dict[str, tuple[str, Row]] = {}  # By domain, the booking in words, and its row.

    def predict(self, state: dict[str, Any], **_: Any) -> str:
        history, acts = History(state["history"]), well_formed(state["user_action"])
        said, proposed, self._proposed = history.last_utterance().replace("’", "'"), self._proposed, ""
        if desk := desk_requests(acts, said):
            return _facts(f"the {desk[0][1]}", self._town.find(desk[0][1], {})[0], desk)
        intents = {act[0] for act in acts}
        leaves = "bye" in intents or bool(_DONE.search(said))
        acts = [act for act in acts if act[1] in state["belief_state"]]
        domains = [act[1] for act in acts if act[2]] or [act[1] for act in acts if not leaves]
        agrees = bool(proposed and _YES.match(said))
        if agrees:
            self._agreed[self._topic] = proposed
        books = agrees or bool(self._topic and _BOOK.match(said))
        answers = []
        for domain in dict.fromkeys(domains or [self._topic] * books):
            its_acts = [act for act in acts if act[1] == domain]
            if not agrees and any(value and not slot.startswith("book ") for _, _, slot, value in its_acts):
                self._agreed.pop(domain, None)
            self._topic = domain
            answers.append(self._answer(domain, state["belief_state"][domain], its_acts, books, history))
        if answers:
            return " ".join(answers)
        thanks = "thank" in intents or _THANKS.search(said)
        if leaves:
            return "You are welcome. Goodbye!" if thanks else "Goodbye!"
        if proposed:
            return f"Which {self._topic} shall I book?"
        return "You are welcome. Is there anything else?" if thanks else _HELP

    def _answer(self, domain: str, slots: Row, acts: Acts, books: bool, history: History) -> str:
        given = {slot: value for slot, value in slots.items() if value not in ("", "dontcare")}
        requests = [act for act in acts if act[0] == "request"]
        if domain in ("train", "taxi"):
            return self._journey(domain, slots, given, acts)
        wishes = {slot: value for slot, value in given.items() if not slot.startswith("book ")}
        name = wishes.get("name") or self._agreed.get(domain)
        wishes = {"name": name} if name else wishes
        rows = self._town.find(domain, wishes)
        if not rows:
            return f"Sorry, I know of no {domain} {in_words(wishes)}."
        if not any(value for slot, value in slots.items() if not slot.startswith("book ")) and not name:
            return f"What kind of {domain} are you looking for?"
        if "name" not in rows[0]:
            return _facts(f"the {domain}", rows[0], requests or [["request", domain, "phone", ""]])

        details = {slot: value for slot, value in given.items() if slot.startswith("book ")}
        bookable = any(slot.startswith("book ") for slot in slots)
        if bookable and (books or (details and any(act[3] for act in acts))):
            answer = self._venue_booking(domain, rows, bool(name) and self._is_chosen(domain, rows[0], history), slots)
            return f"{answer} {self._row_facts(domain, rows[0], requests)}" if requests else answer
        if not name:  # Repeating a name that the tracker may have mistaken is no offer.
            self._offered.add(rows[0]["name"])
        if requests:
            return self._row_facts(domain, rows[0], requests)
        count = f"I found {len(rows)}. " if len(rows) > 1 else ""
        known = {slot: rows[0][slot] for slot in slots if slot in rows[0]}
        return f"{count}There is {rows[0]['name']}, {in_words(known, without=('name',))}."

    def _venue_booking(self, domain: str, rows: list[Row], chosen: bool, slots: Row) -> str:
        """The booking, or the question that must come before it."""
        names = [row["name"] for row in rows if row.get("takesbookings") != "no"][:_MOST_CHOICES]
        if not names:
            return f"Sorry, {rows[0]['name']} takes no bookings."
        if not chosen:
            self._proposed = names[0] if len(names) == 1 else ""
            self._offered.update(names if len(names) > 1 else ())
            return f"Shall I book {' or '.join(names)}?"
        details = {slot: value for slot, value in slots.items() if slot.startswith("book ")}
        return _question(details) or self._book(domain, f"{names[0]} {in_words(details)}", rows[0])

    def _journey(self, domain: str, slots: Row, given: Row, acts: Acts) -> str:
        route: Row = {slot: slots[slot] for slot in ("departure", "destination", "day") if slot in slots}
        timed = "leave at" in given or "arrive by" in given
        indifferent = domain == "train" and (slots["leave at"] or slots["arrive by"])
        question = _question(route) or ("" if timed or indifferent else "When would you like to leave?")
        wishes = {slot: value for slot, value in given.items() if slot != "book people"}
        rows = self._town.find(domain, wishes)
        if not rows:
            return f"Sorry, I know of no {domain} {in_words(wishes)}."
        if question:
            return question
        row, requests = rows[0], [act for act in acts if act[0] == "request"]
        name = row.get("train id", f"the {domain}")
        if requests and requests == acts:
            return self._row_facts(domain, row, requests, name)
        if domain == "taxi":
            car = {"type": f"{row['taxi_colors']} {row['taxi_types']}"}
            answer = self._book(domain, f"a taxi {in_words(wishes)}", car)
        else:
            times = f"leaving at {row['leave at']} and arriving at {row['arrive by']}"
            train = f"{name} {in_words(row, without=('leave at', 'arrive by'))}, {times}"
            answer = f"There is {train}. To book it, tell me how many people are travelling."
            if "book people" in given:
                answer = self._book(domain, f"{train}, {in_words({'book people': given['book people']})}", row)
        return f"{answer} {self._row_facts(domain, row, requests, name)}".strip()

    def _book(self, domain: str, booking: str, row: Row) -> str:
        if domain in self._booked and self._booked[domain][0] == booking:
            return "That is booked already."
        self._booked[domain] = booking, row
        detail = f"The reference is {row['Ref']}." if "Ref" in row else f"The car is a {row['type']}."
        return f"I have booked {booking}. {detail}"

    def _row_facts(self, domain: str, row: Row, requests: Acts, name: str | None = None) -> str:
        """A row has a reference only once it is booked."""
        _, booked = self._booked.get(domain, ("", {}))
        if booked and booked.get("Ref") == row.get("Ref"):
            row = {**booked, "ref": booked.get("Ref", "")}
        return _facts(name or row["name"], row, requests)

    def _is_chosen(self, domain: str, row: Row, history: History) -> bool:
        named = any(_letters(row["name"]) in _letters(turn.exchange.user) for turn in history.turns())
        return named or row["name"] in self._offered or row["name"] == self._agreed.get(domain)


def _question(needed: Row) -> str:
    """About the first of these slots that has no value."""
    return next((_QUESTIONS[slot] for slot, value in needed.items() if value in ("", "dontcare")), "")


def _facts(name: str, row: Row, requests: Acts) -> str:
    return " ".join(
        f"The {slot} of {name} is {row[slot]}." if row.get(slot) else f"I do not have the {slot} of {name}."
        for _, _, slot, _ in requests
    )


def _letters(text: str) -> str:
    return re.sub(r"^the |\W", "", text.lower())

"""Clock times: a sure one becomes one word, and a possible one is offered beside its words."""

from __future__ import annotations

import re

from ..types import PUNCTUATION, Form, Word
from .days import MONTHS, NTH
from .dial import CLOCK, Time, hour_of, time_of
from .line import COUNTED, Line, TiedMention, either, vocabulary

_LEADS = vocabulary("at by after before around until till til than")
_COUNT_LEADS = vocabulary("for of are be just only were")
_BEFORE_ONE = _LEADS | vocabulary("for about it say maybe between from to and or") | {"", *PUNCTUATION}
_LABELS = vocabulary(
    "number ref reference code postcode pin id tr room flight flat apartment suite unit gate seat platform box "
    "extension ext phone order account version year since price fare fee cost costs rating rated "
    "budget total balance deposit £ $ € ¥ ₹"
)
_BEFORE_YEAR = vocabulary("in january february march april june july august september october november december")
_STREETS = vocabulary("street st road rd avenue ave lane drive boulevard blvd way court highway terrace")
_JOINS = vocabulary("and to or until till til through")
_DASHES = vocabulary("- – — /")
_SIDES = {"past": 1, "after": 1, "to": -1, "till": -1, "til": -1, "before": -1, "of": -1}

_MAY_HOLD_TIME = re.compile(r" (?:\d|(?:one|noon|midday|midnight)(?:ish)?(?= ))")
_COUNTED = re.compile(f" {COUNTED}")
_MONEY = re.compile(r" (?:pounds?|gbp|euros?|dollars?|minutes) ")
_ADDRESS = re.compile(rf"(?: (?!(?:from|to|at|on|in|for|by|and|the) )[a-z]+){{1,2}} {either(_STREETS)} ")
_OPEN_TIME = re.compile(r"(1[0-2]|[1-9]|one)(?:[:.]([0-5]\d))?")
_ENDS_A_DAY = re.compile(rf"\d\d?$|{NTH}$|of$")
_POSTCODE = re.compile(r"[a-z]{1,2}\d\d?")


def read_times(line: Line, text: str) -> tuple[Line, list[TiedMention]]:
    """The words with each sure time as ``HH:MM``, or as ``H:MM`` if the half of the day is open, and the readings."""
    reader = _Reader(line, text)
    for start in _MAY_HOLD_TIME.finditer(line.text):
        reader.read(start.start())
    if not reader.rewritten:
        return line, reader.readings
    words, done = [], 0
    for first, last, word in reader.rewritten:
        words += [*line.words[done:first], word]
        done = last + 1
    return Line(words + line.words[done:]), reader.readings


class _Reader:
    """Reads from left to right. Each hour is read with what follows it, and then with what stands before it."""

    def __init__(self, line: Line, text: str) -> None:
        self.line, self.text = line, text
        self.rewritten: list[tuple[int, int, Word]] = []
        self.readings: list[TiedMention] = []

    def read(self, start: int) -> None:
        line = self.line
        match = CLOCK.match(line.text, start)
        if not match:
            return
        first, last = line.run(*match.span())
        if not self._is_free(first) or self._has_two_hours(match, first):
            return
        half = match["half"] or match["letter"] or match["part"] or match["later"] or match["tonight"]
        time, sure = time_of(match, half), self._is_sure(match, first, last)
        if sure is None or (not match["minute"] and self._read_offset(time, first, last)):
            return
        if sure:
            if half:
                self._read_range_start(time, first)
            self._rewrite(time, first, last)
            if match["mark"] == "." and line.at(first) == match[0].strip() and not (half or match["oclock"]):
                self._offer_decimal(line.at(first))
        elif match["minute"]:
            self._offer(time, first, last)
        elif match["hour"] != "0" and (match["hour"] != "one" or line.at(first - 1) in _BEFORE_ONE):
            self._offer(time_of(match, None), first, first, Form.BARE_HOUR)

    def _has_two_hours(self, match: re.Match[str], first: int) -> bool:
        """Whether what looks like the minutes is an hour by itself: "6-11pm", "April 3 10am", "4/3 11am"."""
        if match["mark"] != " " or match["minute"] not in ("10", "11", "12") or not match["half"]:
            return False
        line, hour = self.line, self.line.words[first]
        is_range = self.text[hour.start].isdecimal() and self._gap_after(first) in _DASHES
        is_day = line.at(first - 1) in MONTHS and not _ENDS_A_DAY.match(line.at(first - 2))
        return is_range or is_day or self.text.endswith("/", 0, hour.start) or self._is_labelled(first)

    def _gap_after(self, position: int) -> str:
        return self.text[self.line.words[position].end : self.line.words[position + 1].start].strip()

    def _is_sure(self, match: re.Match[str], first: int, last: int) -> bool | None:
        """Whether these words are surely a time, or possibly one; ``None`` if they are not."""
        line, hour, mark = self.line, match["hour"], match["mark"]
        before = line.at(first - 1)
        if match["named"] or match["oclock"] or mark in (":", "h"):
            return True
        if match["half"]:
            asks = hour == "one" and line.at(last + 1) == "i" and line.at(last) == "am" and before not in _BEFORE_ONE
            return None if asks else True
        led = before in _LEADS
        if (_MONEY if led and mark else _COUNTED).match(line.text, match.end()) or self._is_labelled(first):
            return None
        if match["letter"]:
            # "7p" is a time; "517a" and "at 7a Mill Road" are houses.
            small = hour != "one" and int(hour) <= 12 and not _POSTCODE.fullmatch(before)
            house = match["letter"] == "a" and mark != "." and (mark == "" or not led)
            return True if small and not house and not _ADDRESS.match(line.text, match.end()) else None
        if match["ish"] and (mark or not match["minute"]):
            return True
        if not match["minute"]:
            if match["part"] and not led:
                return before not in _COUNT_LEADS and (hour != "one" or before in _BEFORE_ONE)
            return led and bool(match["part"] or match["later"] or match["tonight"])
        if match["part"] or match["later"] or match["tonight"] or mark == ".":
            return True
        if before in _BEFORE_YEAR or _ADDRESS.match(line.text, match.end()) or self._is_among_digits(first, last):
            return None
        is_round = int(match["minute"]) % 5 == 0
        if mark == " ":
            return led or (self.text[line.words[first].start].isalpha() and (is_round or hour != "one"))
        if len(hour) == 1:
            return led and is_round
        maybe_year = hour in ("19", "20") and not is_round and before != "at"
        return (led and not maybe_year) or (is_round and (before == "for" or hour.startswith("0")))

    def _is_labelled(self, first: int) -> bool:
        line = self.line
        start = line.words[first].start
        before = line.at(first - 2) if line.at(first - 1) == "is" else line.at(first - 1)
        return before in _LABELS or self.text[start - 1 : start] == "#"

    def _is_among_digits(self, first: int, last: int) -> bool:
        """As the groups of a phone number are."""
        before, after = self.line.at(first - 1).lstrip("+"), self.line.at(last + 1)
        long_neighbour = any(word.isdecimal() and len(word) > 2 for word in (before, after))
        return long_neighbour or (before.isdecimal() and self.line.at(first - 2).isdecimal())

    def _read_offset(self, time: Time, first: int, last: int) -> bool:
        """Read "half seven" or "ten to six" back from its hour. True if it is surely that."""
        line = self.line
        side, start = line.at(first - 1), first - 2
        if side == "half":
            self._rewrite(time.moved(30), first - 1, last)
            return True
        if side not in _SIDES:
            return False
        in_minutes = line.at(start) in ("minute", "minutes", "min", "mins")
        start -= in_minutes
        amount = line.at(start)
        if amount == "quarter" or (amount == "half" and side in ("past", "after")):
            minutes, sure = 15 if amount == "quarter" else 30, True
            start -= line.at(start - 1) == "a"
        elif amount in ("5", "10", "20", "25") or ((in_minutes or side == "past") and _is_minutes(amount)):
            minutes, before = 1 if amount == "one" else int(amount), line.at(start - 1)
            no_range = minutes >= 20 and side == "to" and time.minutes < 1200 and before not in ("from", "of")
            led = before in ("at", "by") or (before in _LEADS and side == "to" and before != "around")
            sure = side == "past" or led or no_range or (in_minutes and side != "after")
        else:
            return False
        if self._is_free(start):
            (self._rewrite if sure else self._offer)(time.moved(minutes * _SIDES[side]), start, last)
            return sure
        return False

    def _read_range_start(self, end: Time, first: int) -> None:
        """In "between 2 and 3pm", one half of the day serves both ends."""
        line = self.line
        join = line.at(first - 1) if line.at(first - 1) in _JOINS else ""
        start = stop = first - 1 - bool(join)
        text = line.at(stop)
        if self.rewritten and self.rewritten[-1][1] == stop:
            start, _, word = self.rewritten[-1]
            text = word.text if self.readings[-1].form == Form.AFTERNOON else ""
        typed, before = _OPEN_TIME.fullmatch(text), line.at(start - 1)
        if not typed or not (join or self._gap_after(stop) in _DASHES):
            return
        minutes = hour_of(typed[1]) % 12 * 60 + int(typed[2] or 0)
        if join == "or":
            minutes = min(minutes, minutes + 720, key=lambda option: abs(option - end.minutes))
        elif minutes + 720 <= end.minutes or minutes > end.minutes:
            minutes += 720
        counts = not typed[2] and (before in _COUNT_LEADS or before in _LABELS)
        unclear = join == "and" or typed[0] == "one" or (join == "to" and typed[0] in ("5", "10"))
        if before in ("between", "from") or not (counts or unclear):
            if not self._is_free(start):
                self.rewritten.pop()
            self._rewrite(Time(minutes, True), start, stop)

    def _is_free(self, position: int) -> bool:
        return not self.rewritten or self.rewritten[-1][1] < position

    def _rewrite(self, time: Time, first: int, last: int) -> None:
        word = Word(time.word(), self.line.words[first].start, self.line.words[last].end)
        self.rewritten.append((first, last, word))
        self.readings += time.readings(word, word)

    def _offer_decimal(self, digits: str) -> None:
        """The time that was just rewritten may be a number, as in "a rating of 4.50"."""
        word = self.rewritten[-1][2]
        self.readings += [TiedMention(word, word, key, Form.EXACT) for key in {digits, f"{float(digits):g}"}]

    def _offer(self, time: Time, first: int, last: int, form: Form = Form.EXACT) -> None:
        self.readings += time.readings(self.line.words[first], self.line.words[last], form)


def _is_minutes(word: str) -> bool:
    return word == "one" or (word.isdecimal() and len(word) <= 2 and 0 < int(word) < 60)

"""STAR's dialogues, with states derived from the wizards' queries.

The source is RasaHQ/STAR, which has no states. Each value that a wizard queries is traced back to the user turn that
gave or accepted it. A dialogue with a value that cannot be traced is left out. One is cut short where the user names a
value that the state does not explain, so refusals and unqueried changes of mind are rarer than in STAR itself.
Slots that wizards paraphrase or seldom fill are left out.
Dialogues of several tasks are all in train, since a keyword decides where each task begins.
"""

from __future__ import annotations

import re
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from .star_tasks import TASKS, TOPICS, TRAINED, SlotSpec
from .unified import NUMBERS, Archive, Checkout, Utterance, run, slot, split_of, words

OTHER_WORDS = {
    "new york city": r"new york(?: city)?|nyc|ny",
    "los angeles": r"los angeles|l\.?a",
    "san francisco": r"san fran\w*|sf",
    "north": r"north\w*",
    "south": r"south\w*",
    "east": r"east\w*",
    "west": r"west\w*",
    "center": r"cent(?:er|re|ral)\w*|downtown",
    "cheap": r"cheap\w*|inexpensive|budget",
    "moderate": r"moderate\w*|mid.?range|medium",
    "walking": r"walk\w*|foot",
    "driving": r"driv(?:e|ing)|car",
    "transit": r"transit|public transport\w*|bus",
    "access code": r"access",
    "first": r"first.class",
    "yes": r"yes|yeah|yep|sure",
    "no": r"no|nope|not|don'?t|won'?t",
}
ANY_VALUE = {
    "time": r"\d\d?(?::\d\d)? ?[ap]\.?m|\d\d?:\d\d|noon|midnight",
    "date": r"\d\d?(?:st|nd|rd|th)",
    "day": r"(?:mon|tues|wednes|thurs|fri|satur|sun)day|tomorrow",
}
CLOSED_KINDS = ("closed", "day", "yes_no")


@dataclass
class TracedTurn:
    system: str
    asks: list[str]
    user: str = ""
    change: dict[str, tuple[str, str]] = field(default_factory=dict)
    """For a slot, the wizard's value and its label."""


def pattern_of(kind: str, value: str) -> str:
    if kind == "time" and (match := re.fullmatch(r"(\d+) ([ap])m", value)):
        hour, half = match.groups()
        noon = {"12 pm": "|noon", "12 am": "|midnight"}.get(value, "")
        other = "p" if half == "a" else "a"
        ending = rf"(?: ?{half}\.?m| ?o'?clock|(?! ?{other}\.?m|:\d| people| guests))"
        return rf"(?:{hour}|{NUMBERS[int(hour) % 13]})(?::00)?{ending}{noon}"
    if kind == "date":
        return re.sub(r"\D", "", value) + r"(?:st|nd|rd|th)?(?! ?[ap]m)"
    if kind == "number" and value.isdigit():
        return rf"(?:{value}|{NUMBERS[int(value)] if int(value) < 13 else value})(?! ?[ap]\.?m|:\d)"
    if kind == "day":
        return rf"{value}|{value[:3]}(?:s|rs)?"
    if kind == "venue":
        core = re.sub(r"^(dr\.|the) | (hotel|apartments|venue)$", "", value).replace("side", " ?side")
        title = "the " if value.startswith("the ") else r"dr\.? ?|doctor "
        return rf"(?:{title})?{core}(?: hotel| apartments?| venue)?"
    return OTHER_WORDS.get(value) or r"\s+".join(map(re.escape, value.split()))


def search(pattern: str, text: str) -> list[re.Match[str]]:
    return list(re.finditer(rf"(?<![\w:])(?:{pattern})(?!\w)", text, re.IGNORECASE))


def constraint_value(raw: str) -> str | None:
    """None for a range or a list of several values."""
    match = re.fullmatch(r'(?:api\.is_(?:equal_to|one_of)\(\[?)?("[^"]*"|\w*)\]?\)?', str(raw))
    return match.group(1).strip('" ').lower().replace("null", "") if match else None


def trace(turns: list[TracedTurn], start: int, spec: SlotSpec, value: str) -> tuple[int, str] | None:
    """The turn from ``start`` on that gave the value, and its words."""
    pattern, window = pattern_of(spec.kind, value), list(enumerate(turns))[start:]
    answers = [(n, turn) for n, turn in window if any(re.search(spec.asked_by, label) for label in turn.asks)]
    said = [(n, m.group()) for n, turn in window for m in search(pattern, turn.user)[:1]]
    answered = [(n, text) for n, text in said if n in dict(answers)]
    if spec.kind == "yes_no":
        return answered[-1] if answered else None
    distinct = [(n, text) for n, text in said if not (text.lower() in NUMBERS or (text.isdigit() and len(text) < 3))]
    offered = [(n, m.group()) for n, turn in window[-1:] for m in search(pattern, turn.system)[:1] if start]
    accepted = offered if re.match(r"(?i)yes|yeah|ok|sure|that|sounds|fine", turns[-1].user) else []
    return next(iter(sorted(distinct + answered) or said[-1:] or accepted), None)


def read_turns(events: list[dict[str, Any]], task: str, alone: bool) -> list[TracedTurn] | None:
    """With the changes to one task. A value that was said before the task began is carried over there."""
    specs, pending = TASKS[task][1], TracedTurn("", [])
    turns: list[TracedTurn] = []
    current: dict[str, tuple[str, int]] = {}
    for event in events:
        agent, action = event["Agent"], event["Action"]
        if agent == "Wizard" and action in ("utter", "pick_suggestion"):
            pending.system += " " + event["Text"]
            pending.asks.append(event.get("ActionLabel", ""))
        elif agent == "User" and action == "utter":
            if pending.system or not turns:
                turns.append(pending)
                pending = TracedTurn("", [])
            turns[-1].user += " " + event["Text"]
        elif action == "query" and event["APIName"] == task and turns:
            topical = (n for n, turn in enumerate(turns) if re.search(TOPICS.get(task, "$^"), turn.user, re.IGNORECASE))
            if (begins := 0 if alone else next(topical, None)) is None:
                return None
            for key, raw in (pair for constraint in event["Constraints"] for pair in constraint.items()):
                if key not in specs:
                    continue
                value, (old, since) = constraint_value(raw), current.get(key, ("", -1))
                if value in ("", old):
                    continue
                starts = [since + 1] if old else [begins, 0]
                traced = (trace(turns, start, specs[key], value) for start in starts if value)
                found = next(filter(None, traced), None)
                if not value or not found:
                    return turns[: since + 1] if old else None
                number, text = max(found[0], begins), found[1]
                current[key] = value, number
                turns[number].change[key] = value, value if specs[key].kind in CLOSED_KINDS else text
    return turns if current else None


def explained(tasks: dict[str, list[TracedTurn]], known: dict[tuple[str, str], set[str]]) -> int:
    """How many turns precede the first that names a time, day or known value that no slot has held."""
    specs = {(task, key): spec for task in tasks for key, spec in TASKS[task][1].items() if spec.kind != "yes_no"}
    patterns = []
    for task_key, spec in specs.items():
        patterns += [ANY_VALUE[spec.kind]] if spec.kind in ANY_VALUE else sorted(known[task_key])
    watched = "|".join(patterns)
    held: list[str] = []
    for number, versions in enumerate(zip(*tasks.values())):
        for task, turn in zip(tasks, versions):
            held += [pattern_of(TASKS[task][1][key].kind, value) for key, (value, _) in turn.change.items()]
        covered = [match.span() for pattern in held for match in search(pattern, versions[0].user)]
        for match in search(watched, versions[0].user):
            if not any(start < match.end() and match.start() < end for start, end in covered):
                return number
    return min(map(len, tasks.values()))


def convert(source: Path, output: Path, only: tuple[str, ...] = TRAINED) -> None:
    checkout, archive = Checkout(source), Archive("star")
    for task, (description, specs) in TASKS.items():
        inputs = checkout.json(f"apis/apis/{task}.json")["input"]
        listed = {entry["Name"]: entry.get("Categories", []) for entry in inputs}
        slots = {
            spec.name: slot(spec.description, map(words, listed[key]) if spec.kind in CLOSED_KINDS else ())
            for key, spec in specs.items()
        }
        archive.add_domain(task, description, slots)
    dialogues = []
    known: dict[tuple[str, str], set[str]] = defaultdict(set)
    for path in checkout.paths(r"dialogues/\d+\.json"):
        raw = checkout.json(path)
        names = [capability["Task"] for capability in raw["Scenario"]["WizardCapabilities"]]
        alone = len(names) == 1
        tasks = {task: turns for task in names if task in TASKS and (turns := read_turns(raw["Events"], task, alone))}
        if tasks:
            dialogues.append((str(raw["DialogueID"]), alone, tasks))
        for task, turns in tasks.items():
            for key, (value, _) in (item for turn in turns for item in turn.change.items()):
                if len(value) > 2:
                    known[task, key].add(pattern_of(TASKS[task][1][key].kind, value))
    for name, alone, tasks in dialogues:
        rows: list[Utterance] = []
        for versions in list(zip(*tasks.values()))[: explained(tasks, known)]:
            change = {
                (task, TASKS[task][1][key].name): label
                for task, turn in zip(tasks, versions)
                for key, (_, label) in turn.change.items()
            }
            rows += [("system", versions[0].system, {}), ("user", versions[0].user, change)]
        if any(change for _, _, change in rows):
            split = split_of(name, test=0.2) if alone else "train"
            archive.add_dialogue(split, name, list(tasks), rows, multi_task=not alone)
    archive.write(output, only)


if __name__ == "__main__":
    run(convert, __doc__)

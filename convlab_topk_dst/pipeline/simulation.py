"""ConvLab's user simulator and evaluator against an agent."""

from __future__ import annotations

import os
import random
import tempfile
from itertools import count
from typing import Any, NamedTuple, Sequence

import numpy as np
from tqdm.auto import tqdm

from ..data.acts import Acts
from ..errors import TrackerError
from ..evaluation.significance import Estimate, ratio
from .host import convlab_imports, quietly
from .rule_policy import UnifiedRulePolicy, require_multiwoz

with convlab_imports(data_files=True):
    from convlab.dialog_agent import BiSession, PipelineAgent
    from convlab.evaluator.multiwoz_eval import MultiWozEvaluator
    from convlab.nlg.template.multiwoz import TemplateNLG

_MOST_TURNS = 40
_OFFER = "I can help with places to eat, stay and visit, and with getting around. What are you looking for?"


class Outcome(NamedTuple):
    seed: int
    domains: list[str]
    success: int
    strict_success: int
    book_rate: float | None
    inform_counts: list[int]
    """The requests that were answered, the answers that nobody asked for, and the requests left open."""
    turns: int


class Templates(TemplateNLG):
    """Where the policy has understood nothing, these say what it can do."""

    def __init__(self) -> None:
        super().__init__(is_user=False)
        self.init_session()

    def init_session(self) -> None:
        self._opening = True

    def generate(self, acts: Acts) -> str:
        opening, self._opening = self._opening, False
        if [act[0] for act in acts] == ["reqinfo"]:
            return f"Hello! {_OFFER}" if opening else _OFFER
        return super().generate(acts)


class _Evaluator(MultiWozEvaluator):
    """ConvLab 3.0.1 counts a booking only beside an inform of its reference, which it then counts as unasked for."""

    def add_sys_da(self, da_turn: Acts, belief_state: Any = None) -> None:
        booked = [(domain, value) for intent, domain, _, value in da_turn if intent == "book"]
        super().add_sys_da([*da_turn, *(["inform", domain, "ref", value] for domain, value in booked)], belief_state)
        for domain, value in booked:
            self.sys_da_array.remove(f"{domain}_inform_ref_{value}")


class Simulation:
    """The user always hears acts. It speaks ``on_text`` through ConvLab's templates, or else in gold acts."""

    def __init__(self, dst: Any, *, on_text: bool) -> None:
        require_multiwoz(dst)
        with quietly():
            templates = Templates() if on_text else None
            self.system = PipelineAgent(None, dst, UnifiedRulePolicy(), templates, "sys", return_semantic_acts=True)
            nlg = TemplateNLG(is_user=True) if on_text else None
            self._user = PipelineAgent(None, None, UnifiedRulePolicy(character="usr"), nlg, "user")
            self._evaluator = _Evaluator()
        self._session = BiSession(self.system, self._user, None, self._evaluator)

    def seeds(self, first: int, dialogues: int, domains: set[str] | None = None) -> list[int]:
        """The first seeds whose goals lie within ``domains``."""
        within = (seed for seed in count(first) if domains is None or set(self._start(seed)) <= domains)
        return [next(within) for _ in range(dialogues)]

    def run(self, seeds: Sequence[int], label: str = "") -> list[Outcome]:
        home = os.getcwd()
        with tempfile.TemporaryDirectory() as scratch:  # RuleDST writes logs into the current folder.
            os.chdir(scratch)
            try:
                return [self.dialogue(seed) for seed in tqdm(seeds, label, unit="dialogue", disable=None, leave=False)]
            finally:
                os.chdir(home)

    def dialogue(self, seed: int) -> Outcome:
        domains, response, turns, over = self._start(seed), [], 0, False  # type: ignore[var-annotated]
        with quietly():
            while not over and turns < _MOST_TURNS:
                response, _, over, _ = self._session.next_turn(response)
                turns += 1
        judge = self._evaluator
        judge.task_success()
        counts = list(judge.inform_F1(aggregate=False))
        return Outcome(seed, domains, judge.success, judge.success_strict, judge.book_rate(), counts, turns)

    def _start(self, seed: int) -> list[str]:
        random.seed(seed)
        np.random.seed(seed)
        self.system.agent_saves, self._user.agent_saves = [], []
        self._session.init_session()
        return list(self._evaluator.goal)


def gold_tracker() -> Any:
    with convlab_imports(data_files=True):
        from convlab.dst.rule.multiwoz import RuleDST
    try:
        return RuleDST()
    except OSError:
        raise TrackerError(
            "ConvLab's RuleDST needs data/unified_datasets/multiwoz21/data.zip in its checkout; "
            "download data.zip from the Hub's data set ConvLab/multiwoz21 and put it there"
        ) from None


def summarise(outcomes: Sequence[Outcome]) -> dict[str, Estimate]:
    hits, extra, missed = np.array([outcome.inform_counts for outcome in outcomes]).T
    return {
        "success": ratio([outcome.success for outcome in outcomes]),
        "strict success": ratio([outcome.strict_success for outcome in outcomes]),
        "book rate": ratio([o.book_rate or 0 for o in outcomes], [o.book_rate is not None for o in outcomes]),
        "inform F1": ratio(2 * hits, 2 * hits + extra + missed),
        "turns": ratio([outcome.turns for outcome in outcomes]),
    }

"""Whose work each known data set is, and under which licence."""

from __future__ import annotations

from typing import NamedTuple


class Credit(NamedTuple):
    title: str
    makers: str
    source: str
    licence: str
    hub_id: str | None = None
    """Where the Hub has its train split."""


_GITHUB = "https://github.com/"
_MIT, _APACHE = "[MIT](https://opensource.org/license/mit)", "[Apache-2.0](https://www.apache.org/licenses/LICENSE-2.0)"
_CC_BY = "[CC BY 4.0](https://creativecommons.org/licenses/by/4.0/)"
_CC_BY_SA = "[CC BY-SA 4.0](https://creativecommons.org/licenses/by-sa/4.0/)"
_CC0 = "[CC0](https://creativecommons.org/publicdomain/zero/1.0/)"
_CDLA = "[CDLA-Permissive 1.0](https://cdla.dev/permissive-1-0/)"
_SGD = f"{_GITHUB}google-research-datasets/dstc8-schema-guided-dialogue"

WRITTEN = "written"
"""This package's own dialogues, which are model-written and model-labelled."""
MULTIWOZ = Credit("MultiWOZ", "Budzianowski, Eric and others", f"{_GITHUB}budzianowski/multiwoz", _MIT)
_CREDITS = {
    "multiwoz21": MULTIWOZ._replace(title="MultiWOZ 2.1", hub_id="ConvLab/multiwoz21"),
    "multiwoz24": Credit(
        "MultiWOZ 2.4", "Ye and others, on MultiWOZ 2.1", f"{_GITHUB}smartyfh/MultiWOZ2.4", _MIT, "ConvLab/multiwoz21"
    ),
    "sgd": Credit("Schema-Guided Dialogue", "Rastogi and others, Google", _SGD, _CC_BY_SA, "ConvLab/sgd"),
    "sgd_x": Credit("SGD-X", "Lee and others, Google", _SGD, _CC_BY_SA),
    "star": Credit("STAR", "Mosig, Mehri and Kober, Rasa", f"{_GITHUB}RasaHQ/STAR", _MIT),
    "tm4": Credit("Taskmaster-4", "Google", f"{_GITHUB}google-research-datasets/Taskmaster", _CC_BY),
    "multidogo": Credit(
        "MultiDoGO",
        "Peskov and others, Amazon",
        f"{_GITHUB}awslabs/multi-domain-goal-oriented-dialogues-dataset",
        _CDLA,
    ),
    "snips": Credit("Snips NLU benchmark", "Coucke and others, Snips", f"{_GITHUB}sonos/nlu-benchmark", _CC0),
    "hwu64": Credit("HWU64", "Liu, Eshghi, Swietojanski and Rieser", f"{_GITHUB}xliuhw/NLU-Evaluation-Data", _CC_BY),
    "bfcl": Credit(
        "Berkeley Function Calling Leaderboard", "the Gorilla team", f"{_GITHUB}ShishirPatil/gorilla", _APACHE
    ),
    "seal_tools": Credit("Seal-Tools", "Wu and others", f"{_GITHUB}fairyshine/Seal-Tools", _APACHE),
    "acebench": Credit("ACEBench", "Chen and others", f"{_GITHUB}chenchen0103/ACEBench", _MIT),
    "api_bank": Credit("API-Bank", "Li and others, Alibaba", f"{_GITHUB}AlibabaResearch/DAMO-ConvAI", _APACHE),
    "woz": Credit("WOZ 2.0", "Mrkšić and others", f"{_GITHUB}nmrksic/neural-belief-tracker", _APACHE, "ConvLab/woz"),
    "camrest": Credit(
        "CamRest676", "Wen and others", "https://www.repository.cam.ac.uk/handle/1810/260970", _CC_BY, "ConvLab/camrest"
    ),
    "kvret": Credit(
        "KVRET",
        "Eric and others, Stanford",
        "https://nlp.stanford.edu/blog/a-new-multi-turn-multi-domain-task-oriented-dialogue-dataset/",
        "not stated",
        "ConvLab/kvret",
    ),
}


def find_credit(data: str) -> Credit | None:
    """By a data set's name, as its dialogues give it."""
    return _CREDITS.get(data, MULTIWOZ if is_multiwoz(data) else None)


def is_multiwoz(data: str) -> bool:
    return data.startswith("multiwoz")

from dataclasses import replace

import pytest

from convlab_topk_dst import Tracker
from convlab_topk_dst.pipeline.form_agent import FormAgent

SCHEMA = {
    "title": "delivery",
    "properties": {"city": {"type": "string", "description": "The city to deliver to"}, "size": {"enum": ["S", "L"]}},
}


@pytest.fixture(scope="module")
def doubter():
    """Its confidence in every value is one half."""
    tracker = Tracker.from_schema(SCHEMA, precision="fp32")
    return tracker.decoded(replace(tracker.checkpoint.decoding, confidence=(0.0, 0.0)))


@pytest.mark.parametrize(
    ("answer", "city", "question"),
    [
        ("Yes.", "Leeds", "What is the size? The choices are S, L."),
        ("No", "", "What is the city (the city to deliver to)?"),
        ("No. Please deliver it to the city of Bristol.", "Bristol", "Just to check, is the city Bristol?"),
        ("no, to York please", "York", "Just to check, is the city York?"),
        ("No, Bristol", "Bristol", "Just to check, is the city Bristol?"),
        ("no, hang on a second", "", "What is the city (the city to deliver to)?"),
    ],
)
def test_a_doubtful_value_is_read_back(doubter, answer, city, question):
    agent = FormAgent(doubter)
    assert agent.response("Please deliver it to Leeds.") == "Just to check, is the city Leeds?"
    assert agent.response(answer) == question
    assert agent.state["belief_state"]["delivery"]["city"] == city

import pytest

from convlab_topk_dst.data.dialogues import Exchange
from convlab_topk_dst.pipeline.state import new_state, update_state
from convlab_topk_dst.tracking.pieces import split

SMALL_TALK = (
    "I hope this message finds you well. It has been a rather hectic few weeks at the office, so please forgive the "
    "delay. My colleague passed on your details and spoke very highly of your service. I am not very good with "
    "computers, so I thought it best to write everything down. I do apologise for going on at such length. "
)
EMAIL = f"{SMALL_TALK * 2}I need a train to Ely on Sunday. What is the price of the ticket? {SMALL_TALK * 2}"


def test_a_wish_and_a_request_in_the_middle_of_an_email_are_read(bundled):
    first, second = bundled.track([EMAIL, "From where?", "From Norwich."])
    filled = {slot: value for slot, value in first["train"].items() if value}
    assert filled == {"destination": "ely", "day": "sunday"} and second["train"]["departure"] == "norwich"
    state = new_state(bundled)
    update_state(bundled, state, EMAIL)
    assert state["belief_state"] == first and state["request_state"] == {"train": {"price": 0}}
    assert ["inform", "train", "destination", "ely"] in state["user_action"]


@pytest.mark.parametrize(
    "text", [EMAIL, EMAIL.replace(".", ""), "1," * 300, "x" * 3000], ids=["prose", "no stops", "digits", "one word"]
)
def test_the_pieces_hold_all_the_text_and_each_is_read_whole(bundled, text):
    featurizer = bundled.engine.featurizer
    pieces = split(Exchange(text, text), featurizer)
    for halves in zip(*pieces):
        assert "".join("".join(halves).split()) == "".join(text.split()) and all(map(featurizer.fits, halves))
    assert sum(bool(piece.system and piece.user) for piece in pieces) == 1


def test_pieces_end_with_their_sentences(bundled):
    assert all(piece.user[-1] in ".?" for piece in split(Exchange("", EMAIL), bundled.engine.featurizer))

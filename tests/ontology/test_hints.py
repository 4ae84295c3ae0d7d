"""What the network is told about lists and times, seen in its input."""

import pytest

from convlab_topk_dst.data.dialogues import Exchange
from convlab_topk_dst.text.types import Hint


@pytest.fixture(scope="module")
def featurizer(hinted):
    return hinted.featurizer


def words_with(featurizer, hint, system, user="ok"):
    turn = featurizer.turn(Exchange(system, user))
    hints = featurizer.batch([[turn]]).hints[0, :, hint]
    return " ".join(word.text for token, word in turn.firsts.items() if hints[token])


def keys_with(featurizer, hint, system, user):
    turn = featurizer.turn(Exchange(system, user))
    hints = featurizer.batch([[turn]]).mention_hints[0, :, hint]
    return {mention.key for mention, holds in zip(turn.mentions, hints) if holds and ":" in mention.key}


@pytest.mark.parametrize(
    "system, first, second, last",
    [
        ("There are Cotto, Hakka and Nandos.", "cotto", "hakka", "nandos"),
        ("cotto or hakka?", "cotto", "hakka", "hakka"),
        ("Cotto is free, so try Cotto or Hakka.", "cotto", "hakka", "hakka"),
        ("We have Velvet Fig, Hakka and Hall of Spoons.", "velvet fig", "hakka", "hall of spoons"),
        ("I like Cotto on Quince Road, and Hakka at 9 Plum Street.", "cotto", "hakka", "hakka"),
        ("Greek, Korean or Martian?", "greek", "korean", "martian"),
        ("Cotto is British and Hakka is Chinese.", "cotto british", "hakka chinese", "hakka chinese"),
        ("I booked Cotto for Monday at 18:00.", "", "", ""),
        ("", "", "", ""),
    ],
)
def test_values_of_one_sort_are_counted(featurizer, system, first, second, last):
    found = [words_with(featurizer, hint, system) for hint in (Hint.FIRST, Hint.SECOND, Hint.LAST)]
    assert found == [first, second, last]


def test_only_an_odd_list_has_a_middle_and_a_long_one_keeps_its_end(featurizer):
    assert words_with(featurizer, Hint.MIDDLE, "North, south or east?") == "south"
    assert words_with(featurizer, Hint.MIDDLE, "North, south, east or west?") == ""
    week = "Monday, Tuesday, Wednesday, Thursday, Friday, Saturday or Sunday?"
    found = [words_with(featurizer, hint, week) for hint in (Hint.FIFTH, Hint.NEXT_TO_LAST, Hint.LAST)]
    assert found == ["friday", "saturday", "sunday"]


def test_times_are_compared_by_the_clock_and_not_by_their_place(featurizer):
    offer = "I have 8pm, 11:15 am and 13:00."
    assert [words_with(featurizer, hint, offer) for hint in (Hint.LEAST, Hint.GREATEST)] == ["11:15", "20:00"]


@pytest.mark.parametrize(
    "user, echoed", [("the terrace one", "hakka"), ("the quiet one", "cotto"), ("the one with a view", "")]
)
def test_an_item_is_echoed_by_words_that_describe_it_alone(featurizer, user, echoed):
    offer = "Cotto is quiet with a view, and Hakka has a terrace with a view."
    assert words_with(featurizer, Hint.ECHOED, offer, user) == echoed


@pytest.mark.parametrize(
    "system, user, named",
    [
        ("", "an evening train, around 6:40", {"18:40"}),
        ("When in the morning?", "6:40", {"06:40"}),
        ("When in the morning?", "no, afternoon, say 3:10", {"15:10"}),
        ("Morning or evening?", "6:40", set()),
        ("Good evening!", "a train at 6:40", set()),
        ("", "one night, and a train at 6:40", set()),
    ],
)
def test_a_times_readings_are_set_against_the_half_of_the_day_that_is_named(featurizer, system, user, named):
    assert keys_with(featurizer, Hint.NAMED_HALF, system, user) == named
    assert len(keys_with(featurizer, Hint.OTHER_HALF, system, user)) == len(named)


@pytest.mark.parametrize(
    "user, counted",
    [
        ("the second", "hakka"),
        ("2nd one, for 3 of us", "hakka"),
        ("number three", "nandos"),
        ("the latter", "nandos"),
        ("the fourth", ""),
        ("that one", ""),
    ],
)
def test_the_users_words_count_to_an_item(featurizer, user, counted):
    assert words_with(featurizer, Hint.COUNTED, "Cotto, Hakka or Nandos?", user) == counted

import copy
import random

import pytest

from convlab_topk_dst.data.dialogues import Dialogue, Exchange
from convlab_topk_dst.data.renaming import Renamer
from convlab_topk_dst.ontology.slots import Ontology, Slot
from convlab_topk_dst.text.v1 import value_key


def listed(domain, name, *values):
    spelt = {value_key(value): value for value in values}
    return Slot(domain, name, values=spelt, database=dict(spelt))


ONTOLOGY = Ontology(
    [
        listed("hotel", "name", "acorn guest house", "the cambridge belfry", "rosa's lodge", "clare college"),
        listed("hotel", "type", "guesthouse", "college"),
        listed("train", "departure", "cambridge", "ely"),
        listed("taxi", "destination", "ely train station"),
        Slot("taxi", "leave at", "time"),
    ]
)
NEW = {"acorn": "Blue Fox", "the": "Tall Ship", "rosa's": "the Mill", "cambridge": "Leeds", "ely": "York", "$20": "$75"}
RENAMER = Renamer(ONTOLOGY, ["hotel/name", "train/departure", "taxi/destination"])


def rename(*turns, seed=0, **options):
    """Each turn is the system's text, the user's, and the labels in the ontology's order."""
    states = [ONTOLOGY.nest([*labels, *[""] * 5]) for _, _, *labels in turns]
    dialogue = Dialogue("", "", [Exchange(*turn[:2]) for turn in turns], states, [None] * len(turns))
    before = copy.deepcopy(dialogue)
    new = RENAMER(dialogue, lambda slot, old, rng: NEW.get(old.split()[0], "Other"), random.Random(seed), **options)
    assert dialogue == before
    labels = [value for slots in new.states[-1].values() for value in slots.values() if value]
    return [text for exchange in new.exchanges for text in exchange if text], labels


@pytest.mark.parametrize(
    "said, label, text, new",
    [
        ("Book the Acorn Guesthouse.", "acorn guest house", "Book the Blue Fox.", "blue fox"),
        ("book accorn guest house", "acorn guest house", "book blue fox", "blue fox"),
        ("What is the Acorn's number?", "acorn guest house", "What is the Blue Fox's number?", "blue fox"),
        ("The Acorn, on Acorn Road", "acorn guest house", "The Blue Fox, on Acorn Road", "blue fox"),
        ("Rosa's is fine", "rosa's lodge", "Rosa's is fine", "rosa's lodge"),
        ("Rosas Lodge is fine", "rosa's lodge", "The Mill is fine", "mill"),
        ("Try The Cambridge Belfry", "the cambridge belfry", "Try Tall Ship", "tall ship"),
        ("acorn house or rosa's lodge", "acorn guest house|rosa's lodge", "blue fox or the mill", "blue fox|mill"),
        ("Try Zed Bar, yes Zed Bar Soho", "Zed Bar|Zed Bar Soho", "Try Other, yes Other", "Other"),
        ("Send $20.", "$20", "Send $75.", "$75"),
    ],
)
def test_a_name_is_replaced_however_it_is_said(said, label, text, new):
    assert rename(("", said, label)) == ([text], [new])


def test_a_town_is_told_from_the_names_that_hold_it():
    turn = ("Try the Cambridge Belfry.", "No, a train from Cambridge.", "", "", "cambridge")
    assert rename(turn) == (["Try Tall Ship.", "No, a train from Leeds."], ["leeds"])
    assert rename(("", "from ely train station", "", "", "ely")) == (["from york train station"], ["york"])


def test_a_value_in_two_slots_gets_one_name():
    turns = [
        ("", "the acorn", "acorn guest house"),
        ("", "a taxi there", "acorn guest house", "", "", "Acorn Guest House"),
    ]
    assert rename(*turns)[1] == ["blue fox", "blue fox"]


def test_a_value_that_is_labelled_before_it_is_said_stays_everywhere():
    turns = [("", "A room.", "acorn guest house"), ("Acorn Guest House?", "Yes.", "acorn guest house")]
    assert rename(*turns) == (["A room.", "Acorn Guest House?", "Yes."], ["acorn guest house"])


def test_a_name_stays_if_another_label_rests_on_it():
    assert rename(("", "Clare College", "clare college", "college"))[0] == ["Clare College"]
    assert rename(("", "A college: Clare College", "clare college", "college"))[0] == ["A college: Other"]


def test_a_share_of_zero_replaces_nothing():
    assert rename(("", "the acorn", "acorn guest house"), share=0)[0] == ["the acorn"]


@pytest.mark.parametrize("seed", range(20))
def test_times_move_together_and_keep_their_style(seed):
    turn = ("At 09:30, for 10.10 pounds?", "No, 5:15 pm.", "", "", "", "", "17:15")
    texts, [label] = rename(turn, seed=seed)
    hour, minute = map(int, label.split(":"))
    early = divmod(hour * 60 + minute - 465, 60)
    assert label != "17:15" and early[0] < 12 <= hour
    assert texts == [f"At {early[0]:02d}:{early[1]:02d}, for 10.10 pounds?", f"No, {hour - 12}:{minute:02d} pm."]
    assert rename(turn, times=False)[1] == ["17:15"]


@pytest.mark.parametrize("said", ["After lunch.", "At noon."])
def test_times_stay_if_one_cannot_be_moved(said):
    assert rename(("At 11:30?", said, "", "", "", "", "12:00")) == (["At 11:30?", said], ["12:00"])

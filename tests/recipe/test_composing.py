import json
import re
from random import Random

import pytest

from convlab_topk_dst import TrackerError
from convlab_topk_dst.data.dialogues import Dialogue, Exchange
from convlab_topk_dst.ontology.slots import Ontology
from recipe.multiwoz.composing import clock, compose
from recipe.multiwoz.composing.__main__ import _ONTOLOGY, main
from recipe.multiwoz.composing.checking import find_problems
from recipe.multiwoz.composing.grammar import JOINT
from recipe.multiwoz.composing.parsing import LANGUAGE, read_language, shipped_files
from recipe.multiwoz.composing.scripts import draw_script
from recipe.multiwoz.composing.slots import DAYS, Misfit
from recipe.multiwoz.composing.staging import Draft, Stage
from recipe.multiwoz.composing.surface import mend


@pytest.fixture(scope="module")
def ontology():
    return Ontology.from_json(json.loads(_ONTOLOGY.read_text("utf-8")))


@pytest.fixture
def play(ontology, tmp_path):
    """Plays a scene of the kind `test` many times, and gives the dialogues' turns."""

    def play(text, state=None, domain=""):
        (tmp_path / "scene.txt").write_text(text)
        language = read_language([LANGUAGE / "values.txt", tmp_path / "scene.txt"])
        assert not language.problems
        stage = Stage(ontology, language, Random(0))
        ((scene, _, (setting,)),) = stage.cues["test"][:1]
        draft = Draft(state=state or {}, domain=domain)
        return [stage.play(draft, draw_script(stage.grammar, scene, setting)).turns for _ in range(25)]

    return play


def test_every_shipped_line_parses_and_composes(ontology):
    language = read_language(shipped_files())
    stage = Stage(ontology, language, Random(0))
    assert [p for path in shipped_files() for p in find_problems(stage, language, path.name, plays=1)] == []


def test_dialogues_are_seeded_short_and_in_the_ontologys_terms(ontology):
    real = Dialogue("real", "train", [Exchange("", "a ride to ely")], [{"train": {"destination": "ely"}}], [None])
    dialogues = compose(ontology, [real], 300, seed=1)
    assert dialogues[:40] == compose(ontology, [real], 40, seed=1)
    assert 30 < sum(len(" ".join(exchange).split()) for d in dialogues for exchange in d.exchanges) / 300 < 70
    continued = [dialogue for dialogue in dialogues if dialogue.exchanges[0] == real.exchanges[0]]
    assert 10 < len(continued) < 45 and all(len(dialogue.exchanges) > 1 for dialogue in continued)
    for dialogue in dialogues:
        for exchange, state, acts in zip(dialogue.exchanges, dialogue.states, dialogue.acts):
            assert exchange.user and not re.search(r"[{}<>|\0]", "".join(exchange))
            assert set(acts or ()) <= set(ontology.acts)
            assert all(f"{domain}/{slot}" in ontology.index for domain in state for slot in state[domain])


def test_another_ontology_is_refused():
    with pytest.raises(TrackerError, match="lacks restaurant/name"):
        compose(Ontology([]), [], 1, 0)


def test_an_opening_gives_the_old_value_and_the_new_one_differs(play):
    for opening, turn in play("@ test train\nempty: people\nU: not {old.day} but {day}"):
        old, new = opening.state["train", "day"], turn.state["train", "day"]
        assert old != new and re.search(f"not {old[:3]}\\w* but {new[:3]}", turn.exchange.user.lower())
        assert turn.state == {**opening.state, ("train", "day"): new} and ("train", "people") not in turn.state


def test_a_macros_fixed_values_follow_its_mode(play):
    macro = "\n\n= tone\nplain => price=cheap\nfair => price=moderate\ngrand => price=expensive"
    words = {"cheap": "plain", "moderate": "fair", "expensive": "grand"}
    state = {("restaurant", "price"): "cheap"}
    scene = "@ test restaurant\nS: <old.tone> or <tone#1>\nU: <tone#1> not <~tone>"
    for (turn,) in play(scene + macro, state, "restaurant"):
        chosen = words[turn.state["restaurant", "price"]]
        (other,) = {"fair", "grand"} - {chosen}
        assert turn.exchange.system == f"Plain or {chosen}" and f"{chosen} not {other}" in turn.exchange.user.lower()


def test_sums_copies_and_clearing(play):
    for (turn,) in play("@ test hotel opens\nU: {day#1} until {~day#2} => stay=#2-#1"):
        last = DAYS[(DAYS.index(turn.state["hotel", "day"]) + int(turn.state["hotel", "stay"])) % 7]
        assert f"until {last[:3]}" in turn.exchange.user.lower()
    state = {("train", "from"): "ely", ("train", "to"): "norwich", ("hotel", "area"): "east"}
    (turn,) = play("@ test train\nU: back => from=@to; to=@from; clear hotel; ?id", state, "train")[0]
    assert turn.state == {("train", "from"): "norwich", ("train", "to"): "ely"}
    assert turn.acts == {("request", "train", "train id")}


def test_a_copy_must_name_its_domain_when_two_have_the_slot(play):
    state = {("hotel", "day"): "monday", ("restaurant", "day"): "friday"}
    (turn,) = play("@ test train\nU: the day of the room => day=@hotel.day", state, "train")[0]
    assert turn.state["train", "day"] == "monday"
    with pytest.raises(Misfit):
        play("@ test train\nU: the same day => day=@hotel.day", state, "train")


def test_the_word_hotel_may_be_a_type_but_not_in_a_taxi(play):
    (turn,) = play("@ test hotel opens\nU: a hotel")[0]
    assert (turn.state, turn.acts) == ({("hotel", "type"): "hotel|"}, {("inform", "hotel", "")})
    assert play("@ test taxi opens\nU: a taxi to my hotel")[0][0].state == {}


def test_an_open_hour_is_a_mealtime_or_either_half_of_the_day(play):
    assert all(
        "11:00" <= t.state["restaurant", "time"] <= "22:00" for (t,) in play("@ test restaurant opens\nU: {time:hour}")
    )
    for (turn,) in play("@ test taxi opens\nU: {leave:hour}"):
        first, second = map(clock.read_time, turn.state["taxi", "leave"].split("|"))
        assert abs(first - second) == 720
    assert all("18:00" <= t.state["taxi", "leave"] < "23:00" for (t,) in play("@ test taxi opens\nU: {leave:evening}"))


def test_times_in_words():
    rng = Random(0)
    said = {clock.say_open(rng, 12 * 60 + 45, spoken=True) for _ in range(100)}
    assert said == {"twelve forty five", "quarter to one", "quarter to 1", "a quarter to one", "a quarter to 1"}


def test_articles_and_plurals_follow_the_value():
    assert mend(f"a {JOINT}italian , an {JOINT}european for {JOINT}1 people") == "an italian, a european for 1 person"


def test_the_check_names_every_bad_line(tmp_path, capsys):
    lines = ["fine {day}", "(open", "{colour}", "{food}", "<nothing>", "x => day=someday", "x => day=#4"]
    (tmp_path / "bad.txt").write_text("@ test train\n" + "\n".join(f"U: {line}" for line in lines))
    assert main([str(tmp_path / "bad.txt")]) == 1
    assert re.findall(r"^bad.txt:(\d): ", capsys.readouterr().out, re.M) == list("345678")

import copy
import json
from pathlib import Path

import pytest

from convlab_topk_dst import Tracker, TrackerError
from convlab_topk_dst.data.databases import read_database, yes_or_no
from convlab_topk_dst.ontology.additions import add_rows, add_values
from convlab_topk_dst.ontology.mentions import MentionFinder
from convlab_topk_dst.ontology.slots import Ontology, Slot
from convlab_topk_dst.storage.downloads import locate_checkpoint

FORMAT_1 = Path(__file__).parent.parent / "fixtures/format-1/topk"
WORDS = {"golden", "dragon", "blue", "door", "good", "food", "taste", "bite", "express", "road", "north", "star"}


def town(normaliser=2):
    def slot(label, values, **more):
        keyed = {value.replace(" ", ""): value for value in values}
        return Slot(*label.split("/"), values={"dontcare": "dontcare", **keyed}, database=keyed, **more)

    spans = normaliser > 1
    slots = [
        slot("cafe/name", ["old mill"], open=spans),
        slot("cafe/area", ["north", "centre"]),
        slot("cafe/free wifi", ["yes", "no"]),
        slot("cafe/stars", ["3"], kind="number"),
        slot("taxi/destination", ["old mill"], sources=["cafe/name"], open=spans),
        slot("note/about", [], sources=["taxi/destination"], open=spans),
    ]
    return Ontology(slots, normaliser=normaliser)


def with_rows(ontology, rows):
    add_rows(ontology, "cafe", read_database(rows, ontology, "cafe"), WORDS)
    return ontology


def found(ontology, text):
    words = [word.text for word in ontology.text.read(text).words]
    keys = {mention.key for mention in MentionFinder(ontology, WORDS).find(words)}
    return {ontology.slots[0].spell(key) for key in keys if ontology.slots[0].knows(key)}


NAMES = [
    *("Golden Wok", "Quillfeather Bistro", "The Blue Door Cafe", "Trattoria Bellavita", "Good Food Kitchen"),
    *("Tasty Bites", "Zambrano Grill", "Zambrano Express", "12 Fenwick Road", "North Star Inn"),
]


@pytest.mark.parametrize("normaliser", [1, 2])
@pytest.mark.parametrize(
    ("text", "meant"),
    [
        ("at Quillfeather's", {"Quillfeather Bistro"}),
        ("the blue door please", {"The Blue Door Cafe"}),
        ("Bellavita", {"Trattoria Bellavita"}),
        ("the Golden Dragon", set()),
        ("Dragon Wok", set()),
        ("a bistro or a trattoria with good food", set()),
        ("something tasty", set()),
        ("Zambrano", set()),
        ("14 Fenwick Road", set()),
    ],
)
def test_only_a_distinctive_part_that_fits_one_name_finds_it(normaliser, text, meant):
    assert found(with_rows(town(normaliser), [{"name": name} for name in NAMES]), text) == meant


def test_a_part_lapses_when_a_second_name_has_it_but_an_alias_stays():
    ontology = town()
    add_values(ontology, "cafe/name", ["Zambrano Grill", "Okapi Deli"], {"Okapi Deli": "Okapi"}, WORDS)
    assert found(ontology, "Zambrano") == {"Zambrano Grill"}
    add_values(ontology, "cafe/name", ["Zambrano Express", "Okapi Bar"], None, WORDS)
    assert found(ontology, "Zambrano or Okapi") == {"Okapi Deli"}


def test_plain_values_add_no_parts_to_format_1():
    ontology = town(1)
    add_values(ontology, "cafe/name", ["Quillfeather Bistro"], None, WORDS)
    assert not ontology.aliases


def test_a_span_that_is_an_alias_or_a_part_gets_the_databases_name():
    ontology = town()
    add_values(ontology, "cafe/name", ["Quillfeather Bistro", "Golden Wok"], {"Golden Wok": ["GW"]}, WORDS)
    link = MentionFinder(ontology, WORDS).link
    spelled = [ontology.slots[4].spell(link(4, text)) for text in ("Quillfeather", "gw", "Golden Dragon")]
    assert spelled == ["Quillfeather Bistro", "Golden Wok", "golden dragon"]


def test_an_open_slot_can_spell_what_it_copies_without_looking_for_it():
    note = with_rows(town(), [{"name": "Golden Wok"}]).slots[5]
    assert (note.spell("goldenwok"), note.unspoken) == ("Golden Wok", ["goldenwok"])


def test_attributes():
    rows = [
        {"Name": "Golden Wok", "AREA": "Center", "free_wifi": True, "stars": 4.0, "phone": ["1", "2"]},
        {"name": "Chain", "area": "Harbour Side", "freeWifi": "false", "stars": "N/A"},
        {"name": "chain", "area": "north", "free wifi": "no", "stars": float("nan")},
    ]
    ontology = with_rows(town(), rows)
    assert ontology.venues["cafe/name"] == {
        "goldenwok": {"cafe/area": "centre", "cafe/free wifi": "yes", "cafe/stars": "4"},
        "chain": {"cafe/free wifi": "no"},
    }
    assert list(ontology.slots[1].values.values()) == ["dontcare", "north", "centre", "Harbour Side"]


@pytest.fixture
def multiwoz():
    return Ontology.from_json(json.loads((locate_checkpoint("topk") / "ontology.json").read_text("utf-8")))


def add_hotels(ontology, *rows):
    add_rows(ontology, "hotel", read_database(rows, ontology, "hotel"), WORDS)


def test_a_known_value_keeps_its_spelling(multiwoz):
    before = copy.deepcopy(multiwoz)
    lodge = {"name": "Blue Door Lodge", "type": "Guest House", "area": "Center", "stars": "4 Stars"}
    add_hotels(multiwoz, lodge, {"name": "Acorn Guesthouse", "stars": "3*"})
    add_values(multiwoz, "hotel/type", ["Motel", "Guest House"], None, WORDS)
    added = set()
    for old, new in zip(before.slots, multiwoz.slots):
        assert old.values.items() <= new.values.items() and old.database.items() <= new.database.items()
        added.update(text for key, text in new.values.items() if key not in old.values)
    assert added == {"Blue Door Lodge", "Motel"}


def test_a_slot_for_numbers_gets_no_other_value_from_a_table(multiwoz):
    add_hotels(multiwoz, {"name": "Okapi", "stars": "four", "area": "#REF!"})
    assert multiwoz.venues["hotel/name"]["okapi"] == {"hotel/stars": "4"}
    with pytest.raises(TrackerError, match="'about 4' for hotel/stars; write a number"):
        add_hotels(multiwoz, {"name": "Okapi", "stars": "about 4"})


def test_add_values_gives_a_known_name_another_spelling(multiwoz):
    add_values(multiwoz, "hotel/name", ["Acorn Guesthouse"], None, WORDS)
    assert multiwoz.slots[multiwoz.index["hotel/name"]].spell("acornguesthouse", database=True) == "Acorn Guesthouse"


@pytest.mark.parametrize(
    ("cells", "meant"), [(["Y", 1, 1.0, True, "TRUE", "Free", "✓"], "yes"), (["n", 0, False, "No"], "no")]
)
def test_yes_and_no_are_recognised(multiwoz, cells, meant):
    parking = multiwoz.slots[multiwoz.index["hotel/parking"]]
    before = copy.deepcopy(parking)
    for cell in cells:
        add_hotels(multiwoz, {"name": "Okapi", "parking": cell})
        assert multiwoz.venues["hotel/name"]["okapi"] == {"hotel/parking": meant} and parking == before
    with pytest.raises(TrackerError, match="row 1 .* 'sometimes' for hotel/parking; write yes or no"):
        add_hotels(multiwoz, {"name": "Okapi", "parking": "sometimes"})


@pytest.mark.parametrize(
    ("known", "cell", "meant"),
    [({"true", "false"}, "Y", "true"), ({"free", "paid", "no"}, "free", "free"), ({"1", "2"}, "1", "1")],
)
def test_yes_and_no_are_spelled_as_the_slot_has_them(known, cell, meant):
    assert yes_or_no(cell, known) == meant


@pytest.fixture(scope="module")
def tracker():
    return Tracker.from_pretrained(FORMAT_1, precision="fp32", device="cpu")


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([], "has no rows"),
        ({"name": "Okapi"}, "must be a list of rows"),
        (None, "must be a list of rows"),
        ([{"name": "Okapi"}, "Zambrano"], "row 2 of the database must be an object"),
        ([{"name": "Okapi"}, {"place": "park"}], "row 2 of the database has no 'name'"),
        ([{"title": "Okapi"}], "slot of cafe: drink, place, name"),
        ([{"name": "Okapi", "drink": ["tea", "juice"]}], "one text or number"),
        ([{"name": "Okapi", "drink": "tea|juice"}], "cafe/drink, from row 1"),
        ([{"name": "Okapi", "Name": "Zambrano"}], "two columns"),
        ("no_db.json", "cannot read no_db.json"),
    ],
)
def test_a_bad_database_changes_nothing(tracker, rows, message):
    before = tracker.ontology.to_json()
    with pytest.raises(TrackerError, match=message):
        tracker.add_database("cafe", rows)
    assert tracker.ontology.to_json() == before


@pytest.mark.parametrize(
    ("aliases", "message"),
    [
        (["OJ"], "must map each value"),
        ({"lemonade": ["pop"]}, "neither in values"),
        ({"juice": ["tea"]}, "means 'tea' in cafe/drink"),
        ({"juice": ["OJ"], "cocoa": ["oj"]}, "means 'juice'"),
        ({"juice": [3]}, "as an alias of 'juice'"),
        ({"juice": None}, "must be a list"),
    ],
)
def test_bad_aliases_change_nothing(tracker, aliases, message):
    before = tracker.ontology.to_json()
    with pytest.raises(TrackerError, match=message):
        tracker.add_values("cafe", "drink", ["juice"], aliases=aliases)
    assert tracker.ontology.to_json() == before


def test_a_database_file_and_aliases_are_tracked_and_saved(tmp_path):
    tracker = Tracker.from_pretrained("topk", precision="fp32", device="cpu")
    rows = [{"name": "Quillfeather Bistro", "food": "Georgian", "area": "north", "pricerange": "cheap"}]
    (tmp_path / "restaurant_db.json").write_text(json.dumps(rows))
    tracker.add_database("restaurant", tmp_path / "restaurant_db.json")
    tracker.add_values("train", "destination", ["Wolverhampton"], aliases={"Wolverhampton": ["Wolves"]})
    tracker.save_pretrained(tmp_path / "saved")
    saved = Tracker.from_pretrained(tmp_path / "saved", precision="fp32", device="cpu")
    texts = ["I am looking for a restaurant called Quillfeather.", "I want Georgian food.", "I need a train to Wolves."]
    name, food, train = (states[0] for states in saved.track_batch([text] for text in texts))
    assert name["restaurant"]["name"] == "Quillfeather Bistro" and food["restaurant"]["food"] == "Georgian"
    assert train["train"]["destination"] == "Wolverhampton"
    assert saved.ontology.venues["restaurant/name"]["quillfeatherbistro"]["restaurant/price range"] == "cheap"

import json

import pytest

from convlab_topk_dst import TrackerError
from convlab_topk_dst.data.schemas import MOST_SLOTS, read_schema


def schema(**properties):
    return {"title": "kennel", "type": "object", "properties": properties}


def only_slot(entry, **more):
    [slot] = read_schema({**schema(thing=entry), **more}).slots
    return slot


@pytest.mark.parametrize(
    ("entry", "kind", "is_open", "values"),
    [
        ({"type": "string"}, "text", True, []),
        ({"type": "string", "format": "email"}, "text", True, []),
        ({"type": "string", "format": "date"}, "date", False, []),
        ({"type": "string", "format": "time"}, "time", False, []),
        ({"type": "boolean"}, "boolean", False, ["yes", "no"]),
        ({"type": "integer"}, "integer", False, []),
        ({"type": ["number", "null"]}, "decimal", False, []),
        ({"enum": ["Small", "X-Large", None]}, "text", False, ["Small", "X-Large"]),
        ({"type": "integer", "enum": [2, 4]}, "text", False, ["2", "4"]),
        ({"oneOf": [{"const": "a cat"}, {"const": "a dog"}]}, "text", False, ["a cat", "a dog"]),
        ({"anyOf": [{"type": "string", "format": "date"}, {"type": "null"}], "default": None}, "date", False, []),
        ({"type": "array", "items": {"enum": ["bath", "walk"]}}, "list", False, ["bath", "walk"]),
    ],
)
def test_a_property_becomes_a_typed_slot(entry, kind, is_open, values):
    slot = only_slot(entry)
    assert (slot.label, slot.kind, slot.open) == ("kennel/thing", kind, is_open)
    assert [slot.spell(key) for key in slot.listed] == values


def test_references_are_followed_as_pydantic_writes_them():
    entry = {"anyOf": [{"$ref": "#/$defs/Size"}, {"type": "null"}], "description": "How big the dog is"}
    size = {"enum": ["small", "large"], "title": "Size", "type": "string", "description": "An enumeration."}
    slot = only_slot(entry, **{"$defs": {"Size": size}, "required": ["thing"]})
    assert (slot.listed, slot.description, slot.required) == (["small", "large"], "How big the dog is", True)


def test_bounds_limit_the_numbers_that_a_slot_takes():
    slot = only_slot({"type": "integer", "exclusiveMinimum": 0, "maximum": 12})
    assert [key for key in ("-1", "0", "1", "12", "13", "2.5") if slot.accepts(key)] == ["1", "12"]


def test_values_with_the_same_words_stay_apart():
    values = ["Anchor", "Anchors", "a", "A", "A+", "1.5", "15"]
    ontology = read_schema(schema(thing={"enum": values}))
    [slot] = ontology.slots
    assert [slot.spell(ontology.key(value, slot)) for value in values] == values


def test_tools_ontologies_and_files_mix_in_a_list(tmp_path):
    arguments = {"type": "object", "properties": {"city": {"type": "string"}}}
    ontology = {
        "state": {"hotel": {"parking": "", "name": ""}},
        "domains": {"hotel": {"slots": {"parking": {"is_categorical": True, "possible_values": ["True", "False"]}}}},
    }
    parts = [
        {"type": "function", "function": {"name": "weather", "description": "A forecast", "parameters": arguments}},
        {"name": "news", "input_schema": arguments},
        ontology,
    ]
    (tmp_path / "schema.json").write_text(json.dumps(parts), "utf-8-sig")
    read = read_schema(tmp_path / "schema.json")
    assert list(read.index) == ["weather/city", "news/city", "hotel/parking", "hotel/name"]
    assert read.descriptions["weather"] == "A forecast"
    assert (read.slots[2].kind, read.slots[2].spell("yes")) == ("boolean", "True")


@pytest.mark.parametrize(
    ("entry", "cause"),
    [
        ({"type": "object", "properties": {}}, "it is an object"),
        ({"type": "array", "items": {"type": "string"}}, "an array must have an 'enum'"),
        ({"type": "string", "format": "date-time"}, "two properties"),
        ({"anyOf": [{"type": "string"}, {"type": "integer"}]}, "several types"),
        ({"$ref": "https://example.com/size.json"}, "names nothing in the schema"),
        ({"$ref": "#/properties/thing"}, "in a circle"),
        ({"type": "integer", "minimum": "1"}, "not a number"),
        ({}, "its type is None"),
        (True, "not an object"),
    ],
)
def test_what_cannot_be_tracked_is_refused_by_name(entry, cause):
    with pytest.raises(TrackerError, match=f"the property 'thing' of 'kennel': .*{cause}"):
        only_slot(entry)


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ({"properties": {"a": {"type": "string"}}}, "needs a 'title'"),
        (schema(), "no properties"),
        ([schema(a={"type": "string"})] * 2, "'kennel' twice"),
        (dict, "model_json_schema"),
        (schema(**{f"slot{number}": {"type": "string"} for number in range(MOST_SLOTS + 1)}), "the limit is"),
    ],
)
def test_a_bad_schema_is_refused(given, cause):
    with pytest.raises(TrackerError, match=cause):
        read_schema(given)


@pytest.mark.parametrize(
    ("intents", "untracked"),
    [
        ([{"required_slots": ["street"], "optional_slots": {"seats": "1"}, "result_slots": ["phone"]}], ["phone"]),
        ([{"required_slots": ["street ", "seats"]}], []),
        *((intents, []) for intents in (None, ["book"], [{"name": "book"}], [{"required_slots": 3}], "book")),
    ],
)
def test_a_slot_that_no_intent_takes_is_not_tracked(intents, untracked):
    state = {"bar": {"street": "", "seats": "", "phone": ""}}
    ontology = read_schema({"state": state, "domains": {"bar": {"active_intents": intents}}})
    assert [slot.name for slot in ontology.slots if not slot.values] == untracked

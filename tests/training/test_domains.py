"""Large ontologies, domains that train lacks, and data that labels each dialogue's own domains alone."""

import json

import pytest
import toy

from convlab_topk_dst import Tracker, TrackerError
from convlab_topk_dst.data.ontology_builder import build_ontology
from convlab_topk_dst.modeling.streaming import FEW_SLOTS
from convlab_topk_dst.training.examples import Examples
from convlab_topk_dst.training.presets import TrainingConfig
from convlab_topk_dst.training.run import train
from convlab_topk_dst.training.steps import Steps
from convlab_topk_dst.training.targets import Targets

ENTRY = {"description": "what to drink", "is_categorical": True, "possible_values": toy.DRINKS}


def bars(count, own_only):
    """Domains that are all alike, with a dialogue each. Train lacks the last."""
    state = {f"bar{number}": {"drink": "", "snack": ""} for number in range(count)}
    orders = [[("I want to drink tea.", {f"{domain}/drink": "tea"})] for domain in state]
    files = toy.files_of(orders, state, {f"{domain}/drink": ENTRY for domain in state})
    del files["dialogues.json"][count - 1]
    for dialogue in files["dialogues.json"] if own_only else ():
        turn = dialogue["turns"][0]
        turn["state"] = {domain: turn["state"][domain] for domain in dialogue["domains"]}
    return toy.corpus(files)


@pytest.fixture(scope="module")
def large(toy_encoder, tmp_path_factory):
    folder = tmp_path_factory.mktemp("bars") / "model"
    preset = toy.preset("topk", toy_encoder, epochs=4, unseen_domains=True, validation_dialogues=3)
    train(preset, bars(FEW_SLOTS // 2 + 1, own_only=True), folder)
    return Tracker.from_pretrained(folder, precision="fp32")


def test_a_domain_that_train_lacks_is_tracked_and_only_those_in_play_are_computed(large):
    unseen, rows = large.ontology.domains[-1], []
    hook = large.engine._model.reader.register_forward_hook(lambda _, __, read: rows.append(read[0].shape[2]))
    [state] = large.track(["I want to drink tea."], domains=[unseen])
    hook.remove()
    assert toy.filled(state) == {f"{unseen}/drink": "tea"} and state.keys() == large.empty_state().keys()
    assert rows == [2]


def test_an_untrained_domain_is_tracked_as_the_trained_one_that_it_is_like(toy_encoder, tmp_path):
    entries = {f"{domain}/drink": ENTRY for domain in ("bar", "inn")}
    entries.update({f"{domain}/place": {"possible_values": toy.PLACES} for domain in ("bar", "inn")})
    state = {"bar": {"drink": "", "place": ""}, "inn": {"place": "", "drink": ""}}
    orders = [[(f"{d} at the {p}", {"bar/drink": d, "bar/place": p})] for d in toy.DRINKS for p in toy.PLACES]
    preset = toy.preset("topk", toy_encoder, epochs=20, patience=20, unseen_domains=True, slots_apart=True)
    train(preset, toy.corpus(toy.files_of(orders, state, entries)), tmp_path / "model")
    tracker = Tracker.from_pretrained(tmp_path / "model")
    assert [slot.like for slot in tracker.ontology.slots] == [{}, {}, {"bar/place": 1}, {"bar/drink": 1}]
    [found] = tracker.track(["cocoa at the park"], domains=["inn"])
    assert toy.filled(found) == {"inn/drink": "cocoa", "inn/place": "park"}


def test_a_slot_that_train_never_fills_in_a_trained_domain_is_tracked_and_left_out_of_the_loss(toy_encoder, tmp_path):
    domains = ("bar", "cafe")
    entries = {f"{domain}/drink": ENTRY for domain in domains}
    entries.update({f"{domain}/place": {"possible_values": toy.PLACES} for domain in domains})
    state = {domain: {"drink": "", "place": ""} for domain in domains}
    pairs = [(drink, place) for drink in toy.DRINKS for place in toy.PLACES]
    orders = [[(f"{d} at the {p}", {"bar/drink": d, "bar/place": p, "cafe/place": p})] for d, p in pairs]
    data = toy.corpus(toy.files_of(orders, state, entries))
    settings = {"epochs": 30, "validation_epochs": 30, "slots_apart": True}
    train(toy.preset("topk", toy_encoder, unseen_domains=True, **settings), data, tmp_path / "model")
    tracker = Tracker.from_pretrained(tmp_path / "model")
    assert [slot.like for slot in tracker.ontology.slots] == [{}, {}, {"bar/drink": 1}, {}]
    [found] = tracker.track(["cocoa at the park"], domains=["cafe"])
    assert toy.filled(found) == {"cafe/drink": "cocoa", "cafe/place": "park"}

    bar_drink, _, cafe_drink, cafe_place = (own.chunk(3) for own in tracker.checkpoint.model.slot_vectors)
    assert cafe_drink[0].equal(cafe_place[0]) and not cafe_drink[0].equal(bar_drink[0])
    Examples.write(tmp_path / "examples", tracker.checkpoint, data.split("train"))
    [part] = Steps(tracker.checkpoint, Examples(tmp_path / "examples"), TrainingConfig(), (0, 1), 1)[0].parts
    assert part.targets.right.any(-1)[0, 0].tolist() == [True, True, False, True]


def test_a_small_ontology_leaves_the_other_domains_empty(toy_model):
    tracker = Tracker.from_pretrained(toy_model)
    dialogue = ["I want to drink tea.", "Done.", "Leave a bike at the park."]
    assert toy.filled(tracker.track(dialogue)[-1]) == {"cafe/drink": "tea", "bike/place": "park"}
    assert toy.filled(tracker.track_batch([dialogue], domains=["bike"])[0][-1]) == {"bike/place": "park"}
    for domains, cause in ((["boat"], "there is no domain 'boat'"), ([], "domains is empty")):
        with pytest.raises(TrackerError, match=cause):
            tracker.track(dialogue, domains=domains)


@pytest.mark.parametrize(("count", "own_only"), [(3, False), (FEW_SLOTS, False), (FEW_SLOTS, True)])
def test_only_a_labelled_domain_learns_to_stay_empty(toy_encoder, tmp_path, monkeypatch, count, own_only):
    taught, of = [], Targets.of

    def watched(examples, batch, events, slots):
        assert len(slots) <= 2 * (len(examples) + 2)
        taught.extend({slot // 2 for slot in slots if example.labels[0][slot]} for example in examples)
        return of(examples, batch, events, slots)

    monkeypatch.setattr(Targets, "of", watched)
    preset = toy.preset("topk", toy_encoder, epochs=1, unseen_domains=True, validation_dialogues=1)
    train(preset, bars(count, own_only), tmp_path / "model")
    assert set().union(*taught) == set(range(count - 1))
    assert {len(domains) == 1 for domains in taught} == {own_only}


def test_a_dialogue_in_a_part_of_its_own_runs_only_its_domains(toy_encoder, tmp_path):
    data = bars(FEW_SLOTS, own_only=True)
    checkpoint = toy.untrained("topk", toy_encoder, data)
    Examples.write(tmp_path / "examples", checkpoint, data.split("train"))
    step = Steps(checkpoint, Examples(tmp_path / "examples"), TrainingConfig(part_size=1), (0, 1), 1)[0]
    assert [len(part.scope.domains) for part in step.parts] == [1, 1, 1, 1]
    assert all(part.targets.right[..., 1:].any() for part in step.parts)


def test_a_run_reads_a_sample_of_each_split_and_says_so(cli, toy_data, toy_encoder, tmp_path):
    flags = toy.flags(toy_encoder, train_dialogues=8, validation_dialogues=3)
    cli("train", "--data", toy_data, "--output", tmp_path / "model", "--epochs", 1, *flags, brief=True)
    record = json.loads((tmp_path / "model/record.json").read_text())
    [result] = record["results"]
    assert record["training"]["dialogues"] == 8
    assert (result["data"], result["scores"]["dialogues"]) == ("toy, a sample of 3 dialogues", 3)


def test_a_slot_keeps_its_listed_spelling_though_another_domain_spells_it_otherwise():
    state, entry = {"bar": {"drink": ""}, "inn": {"drink": ""}}, {**ENTRY, "possible_values": ["Tea"]}
    data = toy.corpus(toy.files_of([[("Tea.", {"bar/drink": "tea"})]], state, {"bar/drink": ENTRY, "inn/drink": entry}))
    assert [slot.spell("tea") for slot in build_ontology(data, data.split("train"), unseen=True).slots] == [
        "tea",
        "Tea",
    ]


def shops(intents):
    """Train fills the first of two domains, which have the same slots."""
    slots = {
        "street": {"is_categorical": False},
        "phone": {"is_categorical": False},
        "seats": {"is_categorical": True, "possible_values": ["1", "2"]},
        "drink": ENTRY,
    }
    state = {domain: dict.fromkeys(slots, "") for domain in ("bar", "inn")}
    labels = {"bar/street": "Mill Road", "bar/seats": "2", "bar/drink": "tea"}
    entries = {f"{domain}/{slot}": slots[slot] for domain in state for slot in slots}
    files = toy.files_of([[("Tea for 2 on Mill Road.", labels)]], state, entries)
    for domain in state:
        files["ontology.json"]["domains"][domain]["active_intents"] = intents
    data = toy.corpus(files)
    return {slot.label: slot for slot in build_ontology(data, data.split("train"), unseen=True).slots}


def test_a_slot_that_no_intent_takes_is_not_tracked_unless_train_fills_it():
    slots = shops([{"required_slots": ["street"], "optional_slots": {"seats": "1"}, "result_slots": ["phone"]}])
    assert {label for label, slot in slots.items() if not slot.values} == {"bar/phone", "inn/phone", "inn/drink"}


@pytest.mark.parametrize("intents", [None, [], ["book"], [{"name": "book"}], [{"required_slots": 3}], "book"])
def test_intents_that_list_no_slots_rule_none_out(intents):
    assert all(slot.values for slot in shops(intents).values())


def test_an_untrained_slot_is_built_as_its_trained_like_is():
    slots = shops(None)
    for name in ("street", "seats", "drink"):
        trained, untrained = slots[f"bar/{name}"], slots[f"inn/{name}"]
        assert (untrained.kind, untrained.open, untrained.values) == (trained.kind, trained.open, trained.values)
        assert trained.label in untrained.sources and untrained.label in trained.sources
    assert slots["inn/seats"].kind == "number" and "bar/drink" not in slots["inn/street"].sources


def test_a_misspelt_slot_in_an_intent_rules_none_out():
    assert all(slot.values for slot in shops([{"required_slots": ["street ", "seats"]}]).values())

"""Large ontologies, and data that labels each dialogue's own domains alone."""

import json

import pytest
import toy

from convlab_topk_dst import Tracker, TrackerError
from convlab_topk_dst.modeling.schema import FEW_SLOTS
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
    preset = toy.preset("topk", toy_encoder, epochs=4, validation_dialogues=3)
    train(preset, bars(FEW_SLOTS // 2 + 1, own_only=True), folder)
    return Tracker.from_pretrained(folder, precision="fp32")


def test_only_the_domains_in_play_are_computed(large):
    domain, rows = large.ontology.domains[0], []
    hook = large.engine._model.reader.register_forward_hook(lambda _, __, read: rows.append(read[0].shape[2]))
    [state] = large.track(["I want to drink tea."], domains=[domain])
    hook.remove()
    assert toy.filled(state) == {f"{domain}/drink": "tea"} and state.keys() == large.empty_state().keys()
    assert rows == [2]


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
    preset = toy.preset("topk", toy_encoder, epochs=1, validation_dialogues=1)
    train(preset, bars(count, own_only), tmp_path / "model")
    assert set().union(*taught) == set(range(count - 1 if own_only else count))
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

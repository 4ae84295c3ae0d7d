"""The loss, against tracking and against logits that are written by hand."""

import math
from dataclasses import replace

import pytest
import torch
import toy

from convlab_topk_dst import Tracker
from convlab_topk_dst.data.dialogues import Dialogue, Exchange
from convlab_topk_dst.decoding.settings import Decoding
from convlab_topk_dst.modeling.network import KEEP
from convlab_topk_dst.runtime import interpreter
from convlab_topk_dst.training import loss
from convlab_topk_dst.training.labels import label
from convlab_topk_dst.training.presets import TrainingConfig
from convlab_topk_dst.training.start import from_checkpoint
from convlab_topk_dst.training.targets import Targets
from convlab_topk_dst.training.validation import Validation


@pytest.fixture
def checkpoint(toy_encoder):
    return toy.untrained("topk", toy_encoder, toy.corpus(toy.files(train=16)))


def example_of(checkpoint, *turns):
    """Each turn is what the user says, and the whole state after it."""
    ontology = checkpoint.ontology
    states = [ontology.nest([values.get(name, "") for name in ontology.index]) for _, values in turns]
    exchanges = [Exchange("", text) for text, _ in turns]
    return label(checkpoint, Dialogue("", "train", exchanges, states, [None] * len(turns)))


def run(checkpoint, examples):
    return checkpoint.model(checkpoint.featurizer.batch([own.turns for own in examples], multiple=8))


def targets_of(checkpoint, examples):
    batch = checkpoint.featurizer.batch([own.turns for own in examples], multiple=8)
    slots = range(len(checkpoint.ontology.slots))
    return Targets.of(examples, batch, checkpoint.model.events(), slots)


def loss_of(checkpoint, output, examples, taught=None, **settings):
    return loss.summed_loss(output, targets_of(checkpoint, examples), TrainingConfig(**settings), taught).item()


def by_hand(checkpoint, example, odds):
    """An output in which every slot keeps its value, but for ``odds``: each event's chance, by turn and slot."""
    output, events = run(checkpoint, [example]), checkpoint.model.events()
    chances = torch.zeros_like(output.events)
    chances[..., 0] = 1
    for (turn, name), own in odds.items():
        row = chances[0, turn, checkpoint.ontology.index[name]].zero_()
        for event, chance in own.items():
            row[events.index(event)] = chance
    return output._replace(events=chances.log().clamp_min(-1e4))


@pytest.fixture
def likelihood_alone(monkeypatch):
    monkeypatch.setattr(loss, "_EVENT_COST", 0)
    monkeypatch.setattr(loss, "_BOUNDARY_WEIGHT", 0)


@pytest.mark.parametrize("rules", ["", "vacant"])
def test_tracking_and_the_loss_agree_on_the_belief(checkpoint, likelihood_alone, monkeypatch, rules):
    if rules:
        checkpoint = from_checkpoint(checkpoint, checkpoint.model.config, replace(checkpoint.ontology, holds=True))
        checkpoint.model.eval()
    monkeypatch.setattr(interpreter, "_UNLIKELY", -100)
    monkeypatch.setattr(interpreter, "_FAINT_END", 0)
    with torch.no_grad():  # Mentions, spans, copies and clearing all get a share.
        checkpoint.model.pointer.project.bias[0] -= 6
        checkpoint.model.clearing.votes.bias += 7
    named = {"cafe/place": "park", "cafe/name": "Zed Den"}
    turns = [
        ("Zed Den by the park", named),
        ("A bike there at 11:07", {**named, "bike/place": "park", "bike/time": "11:07"}),
        ("Forget the cafe", {"bike/place": "park", "bike/time": "11:07", "cafe/drink": "dontcare"}),
    ]
    example, ontology = example_of(checkpoint, *turns), checkpoint.ontology
    tracker = Tracker(checkpoint, "cpu", "fp32").decoded(Decoding(rules=rules.split()))
    [found] = tracker.predict([[turn.text for turn in example.turns]])
    chances = [
        sum(chance for key, chance in belief.items() if ontology.key(key, slot) in wanted)
        for prediction, labels in zip(found, example.labels)
        for slot, belief, wanted in zip(ontology.slots, prediction.belief, labels)
    ]
    assert min(chances) > 1e-6
    wanted = -sum(math.log(chance + 1e-7) for chance in chances)
    assert loss_of(checkpoint, run(checkpoint, [example]), [example], rules=rules) == pytest.approx(wanted, rel=1e-4)


def test_a_batch_costs_what_its_dialogues_cost_alone(checkpoint):
    examples = [label(checkpoint, own) for own in toy.corpus().split("train")[:4]]
    alone = sum(loss_of(checkpoint, run(checkpoint, [own]), [own]) for own in examples)
    assert loss_of(checkpoint, run(checkpoint, examples), examples) == pytest.approx(alone, rel=1e-4)


@pytest.mark.parametrize(("value", "chance"), [("tea", 0.5), ("cocoa", 0.3), ("tea|cocoa", 0.8), ("cocoa|tea", 0.8)])
def test_either_of_a_labels_alternatives_counts(checkpoint, likelihood_alone, value, chance):
    example = example_of(checkpoint, ("Hm.", {"cafe/drink": value}))
    output = by_hand(checkpoint, example, {(0, "cafe/drink"): {"tea": 0.5, "cocoa": 0.3, "coffee": 0.2}})
    assert loss_of(checkpoint, output, [example]) == pytest.approx(-math.log(chance), abs=1e-4)


def test_a_value_that_is_cleared_explains_an_empty_label(checkpoint, likelihood_alone):
    example = example_of(checkpoint, ("Tea.", {"cafe/drink": "tea"}), ("No.", {}))
    output = by_hand(checkpoint, example, {(0, "cafe/drink"): {"tea": 1}, (1, "cafe/drink"): {KEEP: 0.75, "": 0.25}})
    assert loss_of(checkpoint, output, [example]) == pytest.approx(math.log(4), abs=1e-4)
    forgiven = loss_of(checkpoint, output, [example], missing_values=0.2)
    assert forgiven == pytest.approx(-math.log(0.25 + 0.2 * 0.75), abs=1e-4)


def test_keeping_a_value_costs_less_than_taking_it_again(checkpoint):
    example, tea = example_of(checkpoint, *[("Tea.", {"cafe/drink": "tea"})] * 2), {"tea": 1}
    kept, again = ({(turn, "cafe/drink"): tea for turn in range(count)} for count in (1, 2))
    costs = [loss_of(checkpoint, by_hand(checkpoint, example, odds), [example]) for odds in (kept, again)]
    assert costs[0] + 0.01 < costs[1]


def test_under_vacant_only_a_filled_slot_is_copied_and_a_slot_keeps_by_copying_itself(checkpoint):
    cafe, bike = (checkpoint.ontology.index[f"{domain}/place"] for domain in ("cafe", "bike"))
    both = {"cafe/place": "park", "bike/place": "park"}
    example = example_of(checkpoint, ("Park.", {"cafe/place": "park"}), ("A bike there.", both))._replace(exact=True)
    plain = {(0, "cafe/place"): {"park": 1}, (1, "bike/place"): {cafe: 1}}
    roundabout = {
        (0, "cafe/place"): {"park": 0.1, cafe: 0.4, bike: 0.5},
        (1, "cafe/place"): {cafe: 0.5, bike: 0.5},
        (1, "bike/place"): {cafe: 0.1, bike: 0.9},
    }
    ours, theirs = (by_hand(checkpoint, example, odds) for odds in (roundabout, plain))
    least = loss_of(checkpoint, theirs, [example])
    assert loss_of(checkpoint, ours, [example], rules="vacant") == pytest.approx(least, abs=1e-4)
    assert loss_of(checkpoint, ours, [example]) > least + 4


def test_either_alternative_counts_in_the_choice_of_an_epoch(toy_model):
    checkpoint = Tracker.from_pretrained(toy_model, precision="fp32").checkpoint
    config = TrainingConfig(calibrate=False, renaming=0, precision="fp32")

    def score(value):
        own = Dialogue("", "", [Exchange("", "I want to drink tea.")], [{"cafe": {"drink": value}}], [None])
        return Validation([own], [], checkpoint.ontology, config, torch.device("cpu")).score(checkpoint)

    assert [score(value) for value in ("tea|cocoa", "cocoa|tea", "cocoa|coffee")] == [1, 1, 0]


def test_with_exact_labels_doubt_about_an_earlier_turn_does_not_explain_a_withdrawal(checkpoint, likelihood_alone):
    example = example_of(checkpoint, ("Tea.", {"cafe/drink": "tea"}), ("No.", {}))
    odds = {(0, "cafe/drink"): {KEEP: 0.5, "tea": 0.5}, (1, "cafe/drink"): {KEEP: 0.999, "": 0.001}}
    output = by_hand(checkpoint, example, odds)
    loose, exact = (loss_of(checkpoint, output, [example._replace(exact=own)]) for own in (False, True))
    assert loose == pytest.approx(-math.log(0.5 * 0.5005), abs=1e-3)
    assert exact == pytest.approx(-math.log(0.5 * 0.001), abs=1e-3)


def test_a_teachers_share_of_the_loss_is_the_divergence_from_its_belief(checkpoint, likelihood_alone):
    example = example_of(checkpoint, ("Hm.", {"cafe/drink": "tea"}))
    ours, theirs = (
        by_hand(checkpoint, example, {(0, "cafe/drink"): odds})
        for odds in ({"tea": 0.5, KEEP: 0.25, "cocoa": 0.25}, {"tea": 0.1, KEEP: 0.1, "cocoa": 0.8})
    )
    chances = loss.beliefs(theirs, targets_of(checkpoint, [example])).chances
    shares = torch.tensor([0.75 if slot == "cafe/drink" else 0.1 for slot in checkpoint.ontology.index])
    divergence = 0.1 * math.log(0.1 / 0.5) + 0.1 * math.log(0.1 / 0.25) + 0.8 * math.log(0.8 / 0.25)
    mixed = loss_of(checkpoint, ours, [example], loss.Taught(chances, shares))
    assert mixed == pytest.approx(0.25 * math.log(2) + 0.75 * divergence, abs=1e-3)
    alone = loss_of(checkpoint, theirs, [example], loss.Taught(chances, torch.ones_like(shares)))
    assert alone == pytest.approx(0, abs=1e-6)

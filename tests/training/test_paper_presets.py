"""The paper presets are the papers' models, and nothing more."""

import json

import pytest
import torch
import toy

from convlab_topk_dst import Tracker
from convlab_topk_dst.training.loop import Progress
from convlab_topk_dst.training.paper import PaperObjective, PaperSteps
from convlab_topk_dst.training.presets import PRESETS
from convlab_topk_dst.training.run import train

PAPER = [name for name in PRESETS if name.endswith("-paper")]
ON_MINILM = ["encoder=sentence-transformers/all-MiniLM-L6-v2", "width=384", "layers=1", "learning_rate=5e-4"]


def trained(name, encoder, folder, epochs=0.2, **settings):
    train(toy.plan(name, encoder, epochs=epochs, **settings), toy.corpus(toy.files(train=8, held_out=2)), folder)
    return Tracker.from_pretrained(folder, precision="fp32").checkpoint


@pytest.mark.parametrize("preset", ["topk-paper", "ddsa-paper"])
def test_it_has_none_of_our_additions(preset, toy_encoder, tmp_path):
    checkpoint = trained(preset, toy_encoder, tmp_path / "model")
    assert {name for name, _ in checkpoint.model.named_children()} == {"encoder", "reader", "mixers", "matching"}
    assert not checkpoint.ontology.acts and not any(slot.open for slot in checkpoint.ontology.slots)
    assert (checkpoint.decoding.rules, checkpoint.decoding.faint) == ((), 0)


def test_a_setting_adds_the_head_for_acts(toy_encoder, tmp_path):
    checkpoint = trained("topk-paper", toy_encoder, tmp_path / "model", act_weight=1)
    assert ("request", "cafe", "phone") in checkpoint.ontology.acts and checkpoint.model.acts is not None


def test_the_loss_is_the_cross_entropy_of_each_turn_given_the_labelled_state_before_it(toy_encoder):
    corpus = toy.corpus(toy.files(train=8))
    checkpoint, dialogue = toy.untrained("topk-paper", toy_encoder, corpus), corpus.split("train")[0]
    config, featurizer = toy.preset("topk-paper", toy_encoder).training, checkpoint.featurizer
    turns = [featurizer.turn(exchange, find=False) for exchange in dialogue.exchanges]
    keys = list(map(checkpoint.ontology.keys, [{}, *dialogue.states]))
    losses = []
    for turn in range(len(turns)):
        output = checkpoint.model(featurizer.batch([[featurizer.with_history(turns[: turn + 1], keys[turn])]]))
        labels = torch.tensor([checkpoint.model.events().index(key) for key in keys[turn + 1]])
        losses.append(torch.nn.functional.cross_entropy(output.events[0, 0], labels, reduction="sum"))
    [step] = PaperSteps(checkpoint, [dialogue], config).load(range(1), torch.device("cpu"))
    torch.testing.assert_close(PaperObjective(checkpoint.model, config)(step), torch.stack(losses).mean())


def test_training_stops_early_without_a_gain(toy_encoder, tmp_path):
    frozen = {"learning_rate": 0, "encoder_learning_rate": 0}
    trained("topk-paper", toy_encoder, tmp_path / "model", epochs=30, patience=2, **frozen)
    training = json.loads((tmp_path / "model/record.json").read_text())["training"]
    assert (training["epochs"], len(training["validation_by_epoch"])) == (3, 3)
    assert Progress(validation=[0.1, 0.5, 0.4]).measures_without_gain == 1


@pytest.mark.parametrize(
    ("preset", "smaller"),
    [
        *(pytest.param(name, [], marks=pytest.mark.bert_base) for name in PAPER),
        pytest.param("topk-paper", ON_MINILM, marks=pytest.mark.slow),
    ],
)
def test_it_learns_a_few_dialogues_by_heart(cli, preset, smaller, tmp_path):
    files = toy.files()
    few = [{**dialogue, "turns": dialogue["turns"][:4]} for dialogue in files["dialogues.json"][:3]]
    files["dialogues.json"] = [*few * 10, *({**dialogue, "data_split": "validation"} for dialogue in few)]
    data = toy.write_zip(tmp_path / "data.zip", files)
    epochs = 36 if preset == "ddsa-topk-paper" else 18  # Six layers on top of DDSA are slow to start.
    settings = ["--epochs", epochs, "--set", "batch_size=6", "patience=36", *smaller]
    cli("train", "--preset", preset, "--data", data, "--output", tmp_path / "model", *settings)
    wanted = [[turn["state"] for turn in dialogue["turns"][::2]] for dialogue in few]
    assert Tracker.from_pretrained(tmp_path / "model").track_batch(few) == wanted

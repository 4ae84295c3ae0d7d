"""Train the papers' model as they do: turn by turn, with the labelled previous state in its input."""

from __future__ import annotations

import math
from dataclasses import replace
from pathlib import Path
from random import Random
from typing import Iterator, NamedTuple, Sequence, cast

import numpy as np
import torch
from torch import Tensor, nn

from ..data.dialogues import Dialogue
from ..decoding.settings import Decoding
from ..evaluation.scoring import Evaluation
from ..modeling.batch import Batch
from ..modeling.layers.attention import MASKED
from ..modeling.network import Network
from ..ontology.slots import EMPTY, Ontology, State
from ..runtime.hardware import pick_precision
from ..runtime.paper_inputs import PaperFeaturizer
from ..runtime.turns import Turn
from ..storage.checkpoint import Checkpoint
from ..tracking.tracker import Tracker
from .acts import act_labels, act_loss
from .calibration import fit_confidence
from .loop import Trainer, start_accelerator
from .plan import Plan
from .presets import paper_training
from .record import training_record
from .settings import TrainingConfig

_LENGTH_BLUR = 0.04
"""Batches have turns of like length, which spares padding. Blurred lengths make the batches differ between epochs."""
_BF16_MULTIPLE = 16
"""In bf16 each new shape costs the CPU's kernels a set-up, so tokens are padded to a multiple."""


class PaperStep(NamedTuple):
    batch: Batch
    right: Tensor
    """[B, S, values]: the candidates that are the label. A label ``a|b`` has two, and one that is not listed none."""
    acts: Tensor
    """[B, A]"""
    seed: int
    """For torch's dropout."""


class PaperSteps:
    """One process's share of each step. It follows from the step's number alone."""

    def __init__(
        self,
        checkpoint: Checkpoint,
        dialogues: Sequence[Dialogue],
        config: TrainingConfig,
        process: tuple[int, int] = (0, 1),
    ) -> None:
        """``process`` is this one's number and how many there are."""
        self._checkpoint, self._dialogues, self._config = checkpoint, dialogues, config
        self._process, self._processes = process
        self._turns = [list(self._tokenized(dialogue)) for dialogue in dialogues]
        self._examples = [(number, turn) for number, turns in enumerate(self._turns) for turn in range(len(turns))]
        self._lengths = np.concatenate([np.cumsum([len(turn.tokens) for turn in turns]) for turns in self._turns])
        self.per_epoch = math.ceil(len(self._examples) / config.batch_size)

    def load(self, numbers: range, device: torch.device) -> Iterator[PaperStep]:
        in_bf16 = pick_precision(self._config.precision, device, training=True) == "bf16"
        batches: list[np.ndarray] = []
        for number in numbers:
            epoch, place = divmod(number, self.per_epoch)
            if place == 0 or not batches:
                batches = self._batches(epoch)
            # A process for which a small batch leaves nothing repeats an example, to keep in step with the others.
            share = batches[place][self._process % len(batches[place]) :: self._processes]
            random = Random(f"{self._config.seed} {number} {self._process}")
            yield self._step([self._examples[example] for example in share], random, _BF16_MULTIPLE if in_bf16 else 1)

    def _tokenized(self, dialogue: Dialogue) -> Iterator[Turn]:
        """Only the tokens are kept, which is all that the papers' input needs."""
        for exchange in dialogue.exchanges:
            turn = self._checkpoint.featurizer.turn(exchange, find=False)
            yield Turn(turn.tokens, turn.user_start, [], turn.silent)

    def _batches(self, epoch: int) -> list[np.ndarray]:
        random = np.random.default_rng([self._config.seed, epoch])
        blurred = self._lengths * random.uniform(1 - _LENGTH_BLUR, 1 + _LENGTH_BLUR, len(self._lengths))
        batches = np.array_split(np.argsort(blurred), self.per_epoch)
        return [batches[place] for place in random.permutation(self.per_epoch)]

    def _step(self, examples: Sequence[tuple[int, int]], random: Random, multiple: int) -> PaperStep:
        ontology, featurizer = self._checkpoint.ontology, cast(PaperFeaturizer, self._checkpoint.featurizer)
        inputs, right, acts = [], [], []
        for number, turn in examples:
            dialogue = self._dialogues[number]
            previous = ontology.keys((dialogue.states[turn - 1] if turn else None) or {})
            with_history = featurizer.with_history(self._turns[number][: turn + 1], previous)
            inputs.append([self._drop_words(with_history, random)])
            right.append(self._right_values(dialogue.states[turn] or {}))
            acts.append(act_labels(ontology, dialogue.acts[turn]))
        batch = featurizer.batch(inputs, multiple=multiple)
        return PaperStep(batch, torch.stack(right), torch.tensor(acts, dtype=torch.float), random.getrandbits(63))

    def _right_values(self, state: State) -> Tensor:
        ontology, schema = self._checkpoint.ontology, self._checkpoint.model.schema
        right = torch.zeros_like(schema.candidates)
        for row, slot in enumerate(ontology.slots):
            label = state.get(slot.domain, {}).get(slot.name) or EMPTY
            keys = {ontology.key(spelling, slot) for spelling in label.split("|")}
            for key in keys & schema.value_index.keys():
                right[row, schema.value_index[key]] = True
        return right & schema.candidates

    def _drop_words(self, turn: Turn, random: Random) -> Turn:
        """The papers drop words of the history alone."""
        shape, tokens = self._checkpoint.model.shape, list(turn.tokens)
        for place in range(1, turn.user_start):
            if random.random() < self._config.word_dropout and tokens[place] != shape.sep:
                tokens[place] = shape.unknown
        return turn._replace(tokens=tokens)


class PaperObjective(nn.Module):
    """The cross-entropy over each slot's candidates, summed over the slots and averaged over the turns."""

    def __init__(self, model: Network, config: TrainingConfig) -> None:
        super().__init__()
        self.models, self._act_weight = nn.ModuleList([model]), config.act_weight

    def forward(self, step: PaperStep) -> Tensor:
        device = next(self.parameters()).device
        output = self.models[0](step.batch.to(device))
        right, acts = step.right.to(device), step.acts.to(device)
        log_chances = output.events[:, 0].float().log_softmax(-1)
        log_chance_of_label = log_chances.masked_fill(~right, MASKED).logsumexp(-1)
        value_loss = -log_chance_of_label[right.any(-1)].sum()
        return (value_loss + self._act_weight * act_loss(output.acts[:, 0].float(), acts)) / len(right)


class PaperFitting:
    """One run, as ``Fitting`` is for the general network. It keeps the weights of the best epoch on validation."""

    def __init__(
        self, plan: Plan, ontology: Ontology, train: Sequence[Dialogue], validation: Sequence[Dialogue]
    ) -> None:
        self._train, self._validation = train, validation
        self.checkpoint = plan.first_checkpoint(ontology)
        self.checkpoint.decoding = Decoding(faint=0.0, rules=())
        config, papers = plan.preset.training, paper_training(plan.preset.model)
        epochs, batch_size = config.epochs or papers.epochs, config.batch_size or papers.batch_size
        self._config = replace(config, epochs=epochs, batch_size=batch_size)
        self.plan = plan._replace(preset=replace(plan.preset, training=self._config))

    def run(self, device: torch.device, data_name: str, state: Path | None = None) -> Checkpoint:
        """``state`` is a folder from which a killed run resumes."""
        checkpoint, config = self.checkpoint, self._config
        accelerator = start_accelerator(cpu=device.type == "cpu")
        steps = PaperSteps(checkpoint, self._train, config, (accelerator.process_index, accelerator.num_processes))
        trainer = Trainer(PaperObjective(checkpoint.model, config), steps, config, accelerator, state)
        trainer.run(lambda: self._evaluate(device).comparison.scores()["joint_goal_accuracy"])
        checkpoint.model.cpu().zero_grad()
        checkpoint.round_weights()
        if accelerator.is_main_process:
            checkpoint.decoding = fit_confidence(self._evaluate(device))
        epochs = trainer.progress.step / steps.per_epoch
        record = training_record(
            checkpoint, self.plan, [trainer], data=data_name, dialogues=len(self._train), epochs=epochs
        )
        checkpoint.training = {**record, "validation_by_epoch": trainer.progress.validation}
        return checkpoint

    def _evaluate(self, device: torch.device) -> Evaluation:
        return Evaluation(Tracker(self.checkpoint, device, self._config.precision), self._validation)

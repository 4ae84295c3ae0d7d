"""The training loop, on accelerate. Each step is seeded by its number, so a resumed run repeats the original."""

from __future__ import annotations

import math
import time
from dataclasses import asdict, dataclass, field
from pathlib import Path
from random import Random
from typing import Callable, Sequence

import numpy as np
import torch
from accelerate import Accelerator
from accelerate.utils import broadcast_object_list
from safetensors.torch import load, save
from tqdm.auto import tqdm
from transformers import get_linear_schedule_with_warmup

from ..data.reading import read_json
from ..errors import TrackerError
from ..runtime.hardware import pick_precision
from ..storage.checkpoint import Checkpoint
from ..support.files import staged, write_json
from .augmentation import Augmenter
from .examples import Examples
from .labels import domains_of, without
from .loss import summed_loss
from .presets import TrainingConfig
from .start import in_encoder
from .together import Together

_OTHER_DOMAINS = 2
"""With a large ontology a step runs its dialogues' own domains, and this many more of those that they label."""


@dataclass
class Progress:
    step: int = 0
    seconds: float = 0.0
    validation: list[float] = field(default_factory=list)
    """The joint goal accuracy after each epoch."""

    @property
    def epochs_without_gain(self) -> int:
        return int(len(self.validation) - 1 - np.argmax(self.validation)) if self.validation else 0


def start_accelerator() -> Accelerator:
    return Accelerator(cpu=not torch.cuda.is_available(), step_scheduler_with_optimizer=False)


class Trainer:
    def __init__(
        self,
        checkpoints: Sequence[Checkpoint],
        examples: Examples,
        config: TrainingConfig,
        accelerator: Accelerator,
        state: Path,
    ) -> None:
        """``state`` is the folder from which a killed run resumes."""
        self._checkpoint, self._examples, self._config = checkpoints[0], examples, config
        self._accelerator, self._state = accelerator, state
        self._augment = Augmenter(self._checkpoint, config)
        sizes = config.batch_size * accelerator.num_processes, config.batch_tokens * accelerator.num_processes
        self.steps_per_epoch = examples.count_batches(*sizes)
        epochs = config.epochs or min(max(round(config.auto_steps / self.steps_per_epoch), 3), 12)
        self.steps = math.ceil(epochs * self.steps_per_epoch)
        self.precision = pick_precision(config.precision, accelerator.device, training=True)
        self._has_choice = self.steps > self.steps_per_epoch or config.averaging > 0
        self.progress = Progress()
        self._best: dict[str, torch.Tensor] = {}
        self._mean: dict[str, torch.Tensor] = {}
        """Of the trained weights, over the steps that are averaged so far."""

        self._together = Together([checkpoint.model for checkpoint in checkpoints]).to(accelerator.device)
        optimizer = _optimizer(self._together, config)
        schedule = get_linear_schedule_with_warmup(optimizer, int(config.warmup * self.steps), self.steps)
        self._model, self._optimizer, self._schedule = accelerator.prepare(self._together, optimizer, schedule)
        if state.exists():
            accelerator.load_state(str(state))
            self.progress = Progress(**read_json(state / "progress.json"))
            self._best, mean = (load((state / f"{name}.safetensors").read_bytes()) for name in ("best", "mean"))
            self._mean = {name: weight.to(accelerator.device) for name, weight in mean.items()}

    def run(self, validate: Callable[[], float]) -> None:
        """Train, and leave the weights that did best on validation in the checkpoint."""
        progress, main = self.progress, self._accelerator.is_main_process
        average = None
        with tqdm(total=self.steps, initial=progress.step, unit="step", disable=not main, mininterval=1) as bar:
            while progress.step < self.steps and progress.epochs_without_gain < self._config.patience:
                epoch, done = divmod(progress.step, self.steps_per_epoch)
                random = np.random.default_rng([self._config.seed, epoch])
                by_tokens = bool(self._config.batch_tokens)
                batches = self._examples.batches(self.steps_per_epoch, by_tokens, self._config.emphasis, random)
                batches = batches[done:][: self.steps - progress.step]
                for number, places in enumerate(batches, 1):
                    started = time.monotonic()
                    loss = self._step(places)
                    average = loss if average is None else 0.98 * average + 0.02 * loss
                    progress.step += 1
                    self._average()
                    if number == len(batches) and self._has_choice:
                        scores = [f"{100 * score:.2f}{kind}" for kind, score in self._validate(validate).items()]
                        if main:
                            bar.write(f"epoch {epoch + 1}, on validation: {', '.join(scores)}", bar.fp)
                    progress.seconds += time.monotonic() - started
                    if main and progress.step % self._config.save_steps == 0:
                        self._save()
                    bar.set_postfix(loss=f"{average:.3f}", refresh=False)
                    bar.update()
        if main and self._best:
            self._together.load_state_dict(self._best)

    def _step(self, places: np.ndarray) -> float:
        config, accelerator, step = self._config, self._accelerator, self.progress.step
        random = Random(f"{config.seed} {step} {accelerator.process_index}")
        torch.manual_seed(random.getrandbits(63))
        # A process for which a small batch leaves nothing repeats an example, to keep in step with the others.
        own = places[accelerator.process_index % len(places) :: accelerator.num_processes]
        model, ontology = self._checkpoint.model, self._checkpoint.ontology
        unlabelled = list(map(self._examples.unlabelled, own))
        examples = [self._augment(*self._examples[place], random) for place in own]
        examples = [without(example, domains, ontology) for example, domains in zip(examples, unlabelled)]
        multiple = 16 if self.precision == "bf16" else 1
        batch = self._checkpoint.featurizer.batch([example.turns for example in examples], multiple=multiple)
        labelled = [domain for domain in ontology.domains if any(domain not in own for own in unlabelled)]
        others = random.choices(labelled or ontology.domains, k=_OTHER_DOMAINS)
        scope = model.narrow([*domains_of(examples, ontology), *others])
        slots = scope.slots.tolist() if scope else range(len(ontology.slots))

        self._model.train()
        with torch.autocast(accelerator.device.type, torch.bfloat16, enabled=self.precision == "bf16"):
            outputs = self._model(batch.to(accelerator.device), scope)
        losses = [summed_loss(output, examples, model.events(scope), slots, config) for output in outputs]
        loss = torch.stack(losses).mean() / sum(len(example.turns) for example in examples)
        if not loss.isfinite():
            raise TrackerError(f"the loss is {loss.item()} at step {step + 1}; lower the learning rates")
        accelerator.backward(loss)
        accelerator.clip_grad_norm_(self._model.parameters(), 1.0)
        self._optimizer.step()
        self._schedule.step()
        self._optimizer.zero_grad()
        return loss.item()

    @torch.no_grad()
    def _average(self) -> None:
        count = self.progress.step - math.ceil((1 - self._config.averaging) * self.steps)
        for name, weight in self._together.named_parameters(remove_duplicate=False) if count > 0 else ():
            if name in self._mean:
                self._mean[name].lerp_(weight, 1 / count)
            elif weight.requires_grad:
                self._mean[name] = weight.detach().clone()

    def _validate(self, validate: Callable[[], float]) -> dict[str, float]:
        """Score the weights, or their mean once there is one, or both at the end."""
        model, scores = self._together, {}
        latest = {name: weight.to("cpu", copy=True) for name, weight in model.state_dict().items()}
        candidates = {"": latest} if not self._mean or self.progress.step == self.steps else {}
        if self._mean:
            candidates[" averaged"] = {**latest, **{name: own.to("cpu", copy=True) for name, own in self._mean.items()}}
        for kind, weights in candidates.items():
            model.load_state_dict(weights)
            [scores[kind]] = broadcast_object_list([validate() if self._accelerator.is_main_process else None])
            # Of equal scores the later weights are kept: on a small split, they are the surer ones.
            if scores[kind] >= max([*self.progress.validation, *scores.values()]):
                self._best = weights
        model.load_state_dict(latest)
        self.progress.validation.append(max(scores.values()))
        return scores

    def _save(self) -> None:
        with staged(self._state) as draft:
            self._accelerator.save_state(str(draft), safe_serialization=False)
            write_json(draft / "progress.json", asdict(self.progress))
            for name, weights in (("best", self._best), ("mean", self._mean)):
                (draft / f"{name}.safetensors").write_bytes(save({key: own.cpu() for key, own in weights.items()}))


def _optimizer(together: Together, config: TrainingConfig) -> torch.optim.Optimizer:
    groups: dict[tuple[bool, bool], list[torch.Tensor]] = {}
    for path, weight in together.named_parameters():
        name = path.split(".", 2)[2]
        if in_encoder(name) and not config.encoder_learning_rate:
            weight.requires_grad_(False)
        if weight.requires_grad:
            pretrained = name.startswith("encoder.") and "turn_bias" not in name
            groups.setdefault((pretrained, weight.dim() > 1 and name.endswith("weight")), []).append(weight)
    return torch.optim.AdamW(
        [
            {
                "params": weights,
                "lr": config.encoder_learning_rate if pretrained else config.learning_rate,
                "weight_decay": config.weight_decay * matrix,
            }
            for (pretrained, matrix), weights in groups.items()
        ],
        betas=(0.9, config.beta2),
        fused=True,
    )

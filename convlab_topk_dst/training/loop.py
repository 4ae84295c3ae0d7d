"""The training loop, on accelerate. Each step is seeded by its number, so a resumed run repeats the original."""

from __future__ import annotations

import math
import sys
import time
from dataclasses import asdict, dataclass, field
from datetime import timedelta
from functools import partial
from pathlib import Path
from typing import Any, Callable, Iterator, Protocol

import numpy as np
import torch
from accelerate import Accelerator
from accelerate.utils import DistributedDataParallelKwargs, InitProcessGroupKwargs, broadcast_object_list
from safetensors.torch import load, save
from torch import nn
from torch.optim.lr_scheduler import LambdaLR
from tqdm.auto import tqdm

from ..data.reading import read_json
from ..errors import TrackerError
from ..runtime.hardware import pick_precision
from ..support.files import staged, write_json
from .settings import TrainingConfig
from .start import in_encoder


@dataclass
class Progress:
    step: int = 0
    seconds: float = 0.0
    validation: list[float] = field(default_factory=list)
    """The joint goal accuracy each time that it was measured."""

    @property
    def measures_without_gain(self) -> int:
        return int(len(self.validation) - 1 - np.argmax(self.validation)) if self.validation else 0


def start_accelerator(cpu: bool = False) -> Accelerator:
    """The trainer sets its own precision, whatever accelerate's variables say. The other processes wait while the first
    validates, which may take far longer than the ten minutes that NCCL allows by default."""
    return Accelerator(
        cpu=cpu or not torch.cuda.is_available(),
        mixed_precision="no",
        step_scheduler_with_optimizer=False,
        kwargs_handlers=[
            InitProcessGroupKwargs(timeout=timedelta(days=1)),
            DistributedDataParallelKwargs(find_unused_parameters=True),
        ],
    )


class StepSource(Protocol):
    """Each step that it loads has a ``seed`` for torch's dropout."""

    per_epoch: int

    def load(self, numbers: range, device: torch.device) -> Iterator[Any]: ...


class Trainer:
    def __init__(
        self,
        objective: nn.Module,
        steps: StepSource,
        config: TrainingConfig,
        accelerator: Accelerator,
        state: Path | None = None,
    ) -> None:
        """``objective`` gives a step's loss, and holds the networks in ``models``. ``state`` is the folder from which
        a killed run resumes."""
        self._config, self.accelerator, self._state, self._steps = config, accelerator, state, steps
        self.precision = pick_precision(config.precision, accelerator.device, training=True)
        self.steps_per_epoch = self._steps.per_epoch
        self.steps = math.ceil(config.epochs * self.steps_per_epoch)
        self._has_choice = self.steps > self.steps_per_epoch or config.averaging > 0
        self.progress = Progress()
        self._best: dict[str, torch.Tensor] = {}
        self._mean: dict[str, torch.Tensor] = {}
        """Of the trained weights, over the steps that are averaged so far."""

        self._objective = objective.to(accelerator.device)
        optimizer = _optimizer(self._objective, config)
        schedule = LambdaLR(optimizer, partial(_rate, warmup=int(config.warmup * self.steps), steps=self.steps))
        self._model, self._optimizer, self._schedule = accelerator.prepare(self._objective, optimizer, schedule)
        if state and state.exists():
            accelerator.load_state(str(state))
            self.progress = Progress(**read_json(state / "progress.json"))
            self._best, mean = (load((state / f"{name}.safetensors").read_bytes()) for name in ("best", "mean"))
            self._mean = {name: weight.to(accelerator.device) for name, weight in mean.items()}

    def run(self, validate: Callable[[], float] | None) -> None:
        """Train, and leave the networks with the weights that did best on validation, or else with their mean."""
        progress, main = self.progress, self.accelerator.is_main_process
        if main and progress.step:
            print(f"resuming from step {progress.step} of {self.steps}", file=sys.stderr)
        average, started = None, time.monotonic()
        steps = self._steps.load(range(progress.step, self.steps), self.accelerator.device)
        with tqdm(total=self.steps, initial=progress.step, unit="step", disable=not main, mininterval=1) as bar:
            while progress.step < self.steps and progress.measures_without_gain < self._config.patience:
                loss = self._step(next(steps))
                average = loss if average is None else 0.98 * average + 0.02 * loss
                progress.step += 1
                self._average()
                due = progress.step % (self.steps_per_epoch * self._config.validation_epochs) == 0
                if validate and self._has_choice and (due or progress.step == self.steps):
                    scores = [f"{100 * score:.2f}{kind}" for kind, score in self._validate(validate).items()]
                    if main:
                        epoch = math.ceil(progress.step / self.steps_per_epoch)
                        bar.write(f"epoch {epoch}, on validation: {', '.join(scores)}", bar.fp)
                progress.seconds += time.monotonic() - started
                if main and self._state and progress.step % self._config.save_steps == 0:
                    self._save(self._state)
                started = time.monotonic()
                bar.set_postfix(loss=f"{average:.3f}", refresh=False)
                bar.update()
        if main and self._best:
            self._objective.load_state_dict(self._best)
        elif not validate:
            self._objective.load_state_dict(self._mean, strict=False)

    def _step(self, step: Any) -> float:
        accelerator = self.accelerator
        torch.manual_seed(step.seed)
        self._model.train()
        with torch.autocast(accelerator.device.type, torch.bfloat16, enabled=self.precision == "bf16"):
            loss = self._model(step)
        accelerator.backward(loss)
        accelerator.clip_grad_norm_(self._model.parameters(), 1.0)
        self._optimizer.step()
        self._schedule.step()
        self._optimizer.zero_grad()
        # Checked last, since reading a number makes the CPU wait for a GPU. The spoilt weights are never saved.
        if not loss.isfinite():
            raise TrackerError(f"the loss is {loss.item()} at step {self.progress.step + 1}; lower the learning rates")
        return loss.item()

    @torch.no_grad()
    def _average(self) -> None:
        count = self.progress.step - math.ceil((1 - self._config.averaging) * self.steps)
        for name, weight in self._objective.named_parameters(remove_duplicate=False) if count > 0 else ():
            if name in self._mean:
                self._mean[name].lerp_(weight, 1 / count)
            elif weight.requires_grad:
                self._mean[name] = weight.detach().clone()

    def _validate(self, validate: Callable[[], float]) -> dict[str, float]:
        """Score the weights, or their mean once there is one, or both at the end."""
        model, scores = self._objective, {}
        latest = {name: weight.to("cpu", copy=True) for name, weight in model.state_dict().items()}
        candidates = {"": latest} if not self._mean or self.progress.step == self.steps else {}
        if self._mean:
            averaged = {name: weight.to("cpu", copy=True) for name, weight in self._mean.items()}
            candidates[" averaged"] = {**latest, **averaged}
        for kind, weights in candidates.items():
            model.load_state_dict(weights)
            [scores[kind]] = broadcast_object_list([validate() if self.accelerator.is_main_process else None])
            # Of equal scores the later weights are kept: on a small split, they are the surer ones.
            if scores[kind] >= max([*self.progress.validation, *scores.values()]):
                self._best = weights
        model.load_state_dict(latest)
        self.progress.validation.append(max(scores.values()))
        return scores

    def _save(self, folder: Path) -> None:
        with staged(folder) as draft:
            self.accelerator.save_state(str(draft), safe_serialization=False)
            write_json(draft / "progress.json", asdict(self.progress))
            for name, weights in (("best", self._best), ("mean", self._mean)):
                on_cpu = {key: weight.cpu() for key, weight in weights.items()}
                (draft / f"{name}.safetensors").write_bytes(save(on_cpu))


def _rate(step: int, *, warmup: int, steps: int) -> float:
    """The share of the peak rate, which rises and then falls linearly."""
    return step / warmup if step < warmup else max(steps - step, 0) / max(steps - warmup, 1)


def _optimizer(objective: nn.Module, config: TrainingConfig) -> torch.optim.Optimizer:
    groups: dict[tuple[bool, bool], list[torch.Tensor]] = {}
    for path, weight in objective.named_parameters():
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

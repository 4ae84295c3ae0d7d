"""What the papers' trackers and T5DST must compute for a turn, at the least. Both run in fp32."""

from __future__ import annotations

from typing import Sequence

import torch
from transformers import AutoModel, AutoModelForSeq2SeqLM, AutoTokenizer

from ..data.dialogues import Dialogue, State
from ..support.hub_errors import hub_errors

_BATCH = 8


class BertPass:
    """One bare pass over the papers' input: the history, the previous state and the turn. Tokenising is not timed."""

    def __init__(self, name: str, device: torch.device) -> None:
        with hub_errors(name):
            self._tokenizer = AutoTokenizer.from_pretrained(name, truncation_side="left")
            self._model = AutoModel.from_pretrained(name, use_safetensors=True).float().to(device).eval()

    def inputs(self, dialogue: Dialogue) -> list[list[int]]:
        texts = [" ".join(exchange) for exchange in dialogue.exchanges]
        states = [{}, *(state or {} for state in dialogue.states)]
        limit = min(self._model.config.max_position_embeddings, 512)
        return [
            self._tokenizer(
                " ".join([*texts[:at], *map(" ".join, _filled(states[at]))]), text, truncation=True, max_length=limit
            )["input_ids"]
            for at, text in enumerate(texts)
        ]

    @torch.inference_mode()
    def run(self, inputs: Sequence[list[int]]) -> None:
        """In batches of like length, so that little time goes to padding."""
        ordered = sorted(inputs, key=len)
        for start in range(0, len(ordered), _BATCH):
            rows = [torch.tensor(row) for row in ordered[start : start + _BATCH]]
            tokens = torch.nn.utils.rnn.pad_sequence(rows, batch_first=True).to(self._model.device)
            self._model(tokens, attention_mask=tokens != 0).last_hidden_state[:, 0].cpu()


class T5Generation:
    """Greedy generation from the whole history, of as many tokens as the gold state has in T5DST's notation."""

    def __init__(self, name: str, device: torch.device) -> None:
        with hub_errors(name):
            self._tokenizer = AutoTokenizer.from_pretrained(name, truncation_side="left")
            self._model = AutoModelForSeq2SeqLM.from_pretrained(name, use_safetensors=True).float().to(device).eval()

    def inputs(self, dialogue: Dialogue) -> list[tuple[list[int], int]]:
        lines, found = [], []
        for exchange, state in zip(dialogue.exchanges, dialogue.states):
            lines += [f"{speaker}: {text}" for speaker, text in zip(("system", "user"), exchange) if text]
            pairs: dict[str, list[str]] = {}
            for domain, slot, value in _filled(state or {}):
                pairs.setdefault(domain, []).append(f"[{slot}][{value}]")
            target = ";".join(f"[{domain}]({','.join(filled)})" for domain, filled in pairs.items())
            tokens = self._tokenizer("\n".join(lines), truncation=True, max_length=1024)["input_ids"]
            found.append((tokens, len(self._tokenizer(target)["input_ids"])))
        return found

    @torch.inference_mode()
    def run(self, tokens: list[int], length: int) -> None:
        prompt = torch.tensor([tokens], device=self._model.device)
        self._model.generate(prompt, min_new_tokens=length, max_new_tokens=length, do_sample=False, num_beams=1).cpu()


def _filled(state: State) -> list[tuple[str, str, str]]:
    return [(domain, slot, value) for domain, slots in state.items() for slot, value in slots.items() if value]

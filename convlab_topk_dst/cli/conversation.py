"""A state as ``demo`` and ``chat`` print it."""

from __future__ import annotations

from typing import Any, Mapping


def show_state(state: Mapping[str, Any], indent: str = "        ") -> str:
    lines = [
        f"{domain}: {', '.join(f'{slot} = {value}' for slot, value in slots.items() if value)}"
        for domain, slots in state["belief_state"].items()
        if any(slots.values())
    ] or ["(no slots filled)"]
    acts = [" ".join(filter(None, act[:3])) for act in state["user_action"] if not act[3]]
    if acts:
        lines.append(f"acts: {', '.join(acts)}")
    return "\n".join(indent + line for line in lines)

"""From the network's events to a belief, and from a belief to a state."""

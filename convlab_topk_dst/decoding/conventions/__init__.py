"""From a tracker's states to those that another version of its data would label. See ``docs/conventions.md``."""

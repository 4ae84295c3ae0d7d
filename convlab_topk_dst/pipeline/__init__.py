"""The trackers as parts of a ConvLab pipeline. Nothing outside this package imports ConvLab."""

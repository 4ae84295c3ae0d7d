"""Stage two: `topk` and `ddsa`, from the general checkpoint."""

"""The network: tensors in, scores out."""

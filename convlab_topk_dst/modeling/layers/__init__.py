"""One layer a file, each with its equations."""

"""How the bundled weights are made. It is not installed."""

"""The one exception that the package raises for a user's mistake."""


class TrackerError(ValueError):
    """Bad input, settings or checkpoint. The message names the cause and is fit to show to a user."""

"""Trackers that release 0.1 pickled name their class by this module."""

from .tracking.tracker import Tracker

__all__ = ["Tracker"]

"""What the scores are called wherever people read them."""

from __future__ import annotations

SCORE_LABELS = {
    "joint_goal_accuracy": "joint goal accuracy, ConvLab's rule",
    "joint_goal_accuracy_exact": "joint goal accuracy, exact match",
    "joint_goal_accuracy_literal": "joint goal accuracy, case and spaces too",
    "slot_accuracy": "slot accuracy",
    "slot_f1": "slot F1",
    "request_f1": "request F1",
    "calibration_error": "calibration error, all slots",
    "calibration_error_filled": "calibration error, filled slots",
    "confident_wrong": "wrong, of the values with a confidence above 0.9",
}


def percent(share: float) -> str:
    return f"{100 * share:.2f}"

import numpy as np

from recipe.multiwoz.claims import paired_table


def test_a_pair_is_compared_dialogue_by_dialogue_over_both_seeds():
    turns, base = [4] * 10, np.full((2, 10), 2.0)
    right = {"topk": base + [[1], [0]], "star": base, "ddsa": base, "no-ddsa": base}
    topk, ddsa = (" ".join(line.split()) for line in paired_table(right, turns).splitlines()[2:])
    assert topk == "topk, star 75.00, 50.00 50.00, 50.00 12.50 [12.50, 12.50] 0.00"
    assert ddsa == "ddsa, no-ddsa 50.00, 50.00 50.00, 50.00 0.00 [0.00, 0.00] 1.00"

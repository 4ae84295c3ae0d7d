import random
import re

from convlab_topk_dst.evaluation.speech import as_recognised
from convlab_topk_dst.text.v2 import read


def test_every_time_can_be_read_back():
    rng = random.Random(0)
    for minutes in [*range(0, 1440, 15), *range(1, 1440, 7)]:
        time = f"{minutes // 60:02d}:{minutes % 60:02d}"
        said = as_recognised(f"I need a table at {time}, 4 people.", rng)
        assert {time, "4"} <= {reading.key for reading in read(said).readings}, said


def test_hesitation_varies_and_splits_no_name():
    text = "I want the Museum of Arts & Crafts, for 20, 2 nights!"
    said = {as_recognised(text, random.Random(seed)) for seed in range(200)}
    assert all(text.endswith("the museum of arts and crafts for twenty and two nights") for text in said)
    for hesitation in (r"^um ", r"\bi i\b", r"i want \w+ i want"):
        assert any(re.search(hesitation, text) for text in said)


def test_silence_stays_silent():
    assert {as_recognised("", random.Random(seed)) for seed in range(20)} == {""}

"""Large ontologies, and data that labels each dialogue's own domains alone."""

from random import Random

import pytest
import toy

from convlab_topk_dst import TrackerError
from convlab_topk_dst.data.schemas import read_schema
from convlab_topk_dst.modeling.schema import FEW_SLOTS
from convlab_topk_dst.training.fitting import Fitting

ENTRY = {"description": "what to drink", "is_categorical": True, "possible_values": toy.DRINKS}


def bars(count):
    """Domains of two slots that are all alike, with a dialogue each."""
    state = {f"bar{number}": {"drink": "", "snack": ""} for number in range(count)}
    orders = [[("I want to drink tea.", {f"{domain}/drink": "tea"})] for domain in state]
    return toy.corpus(toy.files_of(orders, state, {f"{domain}/drink": ENTRY for domain in state}))


@pytest.mark.parametrize(("count", "taught"), [(3, 3), (FEW_SLOTS // 2 + 1, 1)])
def test_in_a_large_ontology_a_dialogue_teaches_only_its_own_domains(toy_encoder, count, taught):
    data = bars(count)
    train = data.split("train")
    fitting = Fitting(toy.plan("topk", toy_encoder), read_schema(data.ontology), train, [], None)
    samples = [row(Random(0)) for row in fitting._rows(train, epochs=1)]
    assert {len(sample.ontology.domains) for sample in samples} == {taught}
    assert sum(len(sample.passages) for sample in samples) == count


def test_domains_that_are_not_in_play_stay_empty(bundled):
    dialogue = ["I want Italian food.", "Anything else?", "I need a train to Ely."]
    assert toy.filled(bundled.track(dialogue)[-1]) == {"restaurant/food": "italian", "train/destination": "ely"}
    assert toy.filled(bundled.track_batch([dialogue], domains=["train"])[0][-1]) == {"train/destination": "ely"}
    for domains, cause in ((["boat"], "there is no domain 'boat'"), ([], "domains is empty")):
        with pytest.raises(TrackerError, match=cause):
            bundled.track(dialogue, domains=domains)

import pytest
import torch

from convlab_topk_dst.ontology.slots import Ontology, Slot
from convlab_topk_dst.runtime import kernels


@pytest.mark.skipif(not kernels.installed(), reason="needs ONNX Runtime")
def test_the_int8_rival_is_bert_rounded(toy_encoder):
    from transformers import AutoModel

    from convlab_topk_dst.benchmark.rival import Int8BertPass

    tokens = [2, *range(5, 30), 3]
    found = Int8BertPass(str(toy_encoder), Ontology([Slot("cafe", "drink", "text", {"tea": "tea"})])).run(tokens)
    wanted = AutoModel.from_pretrained(toy_encoder).eval()(torch.tensor([tokens])).last_hidden_state
    assert 1e-4 < (torch.tensor(found) - wanted).abs().mean() < 0.05

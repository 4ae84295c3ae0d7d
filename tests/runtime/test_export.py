"""Code that a graph cannot stand for is refused, never exported wrongly."""

import pytest
import torch
from torch.testing import assert_close

pytest.importorskip("onnx")
pytest.importorskip("onnxruntime")

from convlab_topk_dst.runtime.export.conversion import convert  # noqa: E402
from convlab_topk_dst.runtime.export.kinds import FLOAT  # noqa: E402
from convlab_topk_dst.runtime.export.recording import record  # noqa: E402
from convlab_topk_dst.runtime.session import Session  # noqa: E402

TABLE = torch.arange(24.0).view(2, 3, 4)


def exported(function):
    runs = (
        record(lambda inputs: {"y": function(inputs["x"])}, {"x": torch.ones(*sizes, 4)}) for sizes in ((2, 5), (3, 7))
    )
    return Session(convert(*runs, FLOAT), 1)


@pytest.mark.parametrize(
    "function",
    [
        lambda x: x.flatten(0, 1).view(len(x), -1, 2, 2).permute(3, 0, 1, 2),
        lambda x: x.view(len(x) * 4, -1),
        lambda x: x[1:, ::2][..., -1],
        lambda x: x[..., None, :2] - x[..., 0, None, None],
        lambda x: 1 - x[0].T / 2,
        lambda x: torch.nn.functional.pad(x, (1, 0, 0, 2), value=3.0),
        lambda x: x.masked_fill(x > 0, -5.0).masked_fill(TABLE[0, 0] > 1, 7.0),
        lambda x: TABLE[0, 0].expand(*x.shape[:2], -1) * x,
        lambda x: torch.einsum("nd,bld->bnl", TABLE[0], x),
        lambda x: torch.einsum("hnd,bld->blnh", TABLE, x),
    ],
)
def test_a_graph_holds_for_sizes_that_it_has_not_seen(function):
    torch.manual_seed(0)
    x = torch.randn(6, 9, 4)
    assert_close(torch.tensor(exported(function)({"x": x.numpy()})["y"]), function(x))


@pytest.mark.parametrize(
    ("function", "cause"),
    [
        (lambda x: x.cumprod(0), "cumprod has no ONNX operator"),
        (lambda x: x.add_(1), "add_ has no ONNX operator"),
        (lambda x: x if x[0, 0, 0] else -x, "bool has no ONNX operator"),
        (lambda x: x if len(x) > 2 else -x, "another branch"),
        (lambda x: x / len(x), "used as a number"),
        (lambda x: x[: len(x) - 1], "used as a number"),
    ],
)
def test_what_cannot_be_exported_is_named(function, cause):
    with pytest.raises(NotImplementedError, match=cause):
        exported(function)

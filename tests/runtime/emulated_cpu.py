"""Run by another CPU's Python: says which path it picks, then runs the graphs that it is sent. It needs no torch."""

import pickle
import sys

from convlab_topk_dst.runtime import kernels
from convlab_topk_dst.runtime.session import Session


def answer(value):
    pickle.dump(value, sys.stdout.buffer)
    sys.stdout.flush()


if __name__ == "__main__":
    answer((kernels.int8_is_faster(), kernels.int8_kernels()))
    while sys.stdin.buffer.peek():
        graph, inputs = pickle.load(sys.stdin.buffer)
        if graph:
            session = Session(graph, 1)
        answer(session(inputs))

"""Four more of STAR's tasks, for measuring only. The source is RasaHQ/STAR."""

from functools import partial

from .star import convert
from .star_tasks import UNSEEN
from .unified import run

if __name__ == "__main__":
    run(partial(convert, only=UNSEEN), __doc__)

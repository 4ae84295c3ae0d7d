import pytest

from convlab_topk_dst.evaluation.typing_styles import STYLES
from convlab_topk_dst.text.v2 import read


@pytest.mark.parametrize("style", STYLES)
def test_each_style_changes_the_text_in_one_way_and_keeps_its_values(style):
    plain = "I'd like a table for 4, please. Is 19:00 or 11:45 free?"
    typed = STYLES[style](plain)
    assert plain != typed == STYLES[style](plain)
    assert {"4", "19:00", "11:45"} <= {reading.key for reading in read(typed).readings}

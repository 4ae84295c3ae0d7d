import pytest

from convlab_topk_dst.evaluation.typing_styles import STYLES
from convlab_topk_dst.text.v1 import value_key, words


@pytest.mark.parametrize(
    ("text", "time"),
    [
        ("at 4:52 pm", "16:52"),
        ("at 7 PM", "19:00"),
        ("at 7 p.m.", "19:00"),
        ("by 19.30", "19:30"),
        ("by 17 : 15", "17:15"),
        ("after 1715", "17:15"),
        ("at 12:05 am", "00:05"),
        ("at noon", "12:00"),
        ("at half past six in the evening", "18:30"),
        ("at a quarter to nine in the morning", "08:45"),
        ("at seven thirty pm", "19:30"),
    ],
)
def test_a_time_becomes_one_word(text, time):
    assert words(text) == [text.split()[0], time]


@pytest.mark.parametrize("text", ["it costs 10.10 pounds", "train TR1234", "call 01223 356354", "for 12 people"])
def test_other_numbers_are_no_times(text):
    assert not any(":" in word for word in words(text))


def test_spellings_of_a_value_share_a_key():
    assert value_key("The King’s Arms") == value_key("king ' s arms") == value_key("kings arms") != value_key("kings")
    assert value_key("guest house") == value_key("Guesthouses")


@pytest.mark.parametrize("style", [style for style in STYLES if style != "speech recogniser"])
def test_each_typing_style_changes_the_text_and_keeps_its_words(style):
    plain = "I'd like a table for 4, please. Is 19:00 or 11:45 free?"
    typed = STYLES[style](plain)
    assert typed != plain
    assert [word for word in words(typed) if word not in ".,?"] == [word for word in words(plain) if word not in ".,?"]

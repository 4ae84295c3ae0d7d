import pytest

from convlab_topk_dst.text.possessives import without_possessive


@pytest.mark.parametrize(
    ("marked", "value"),
    [
        ("It's for [Emma's] birthday", "Emma"),
        ("what is [the Copper Pot’s] number?", "the Copper Pot"),
        ("[tom's] 30th", "tom"),
        ("[Oliver's] turning six", "Oliver"),
        ("a table at [Luigi's]", "Luigi's"),
        ("[Luigi's], two people", "Luigi's"),
        ("[luigi's] at eight", "luigi's"),
        ("[luigi's] friday", "luigi's"),
        ("[Luigi's] 7pm", "Luigi's"),
        ("[Luigi's] restaurant", "Luigi's"),
        ("[Mabel's Pantry] sounds good", "Mabel's Pantry"),
        ("[a] room", "a"),
    ],
)
def test_a_name_loses_only_an_ending_that_marks_an_owner(marked, value):
    text = marked.replace("[", "").replace("]", "")
    assert without_possessive(text, marked.index("["), marked.index("]") - 1) == value

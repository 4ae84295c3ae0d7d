import datetime
import time

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from convlab_topk_dst.text import v1
from convlab_topk_dst.text.types import Form
from convlab_topk_dst.text.v2 import read, stems, time_key, value_key

FRIDAY = datetime.date(2026, 12, 25)


def words(text, today=None):
    return " ".join(word.text for word in read(text, today).words)


def keys(text, form=None, today=None):
    return {reading.key for reading in read(text, today).readings if form in (None, reading.form)}


def times(text):
    return {key for key in keys(text) if ":" in key}


def table(rows):
    return [tuple(cell.strip() for cell in row.split("=>")) for row in rows.replace("|", "\n").strip().splitlines()]


@pytest.mark.parametrize(
    "text",
    [
        "I'd like a mid-range, 4-star B&B near King's Café!",
        "Book that one for three people at 17 : 15... OK?",
        "TR1234 costs 10.10 pounds; call 01223 356354 after 1715",
        "do n't go to 221a Mill Road, cb1 2ab",
    ],
)
def test_ordinary_text_has_the_first_versions_words(text):
    assert words(text).split() == v1.words(text)


@pytest.mark.parametrize(
    "value",
    ["C++", "C#", "A+", "A-", "-5", "£20.50", "1,250", "Jo.Li@mail.example", "AB-1234/X", "2024-03-05", "Zoë Ibáñez",
     "Rene\u0301", "(0163)-296-2019", "+44 20 7946", "O’Neil’s", "half past six in the evening", "7 p.m."],
)  # fmt: skip
def test_a_run_of_words_gives_a_value_as_typed(value):
    text = f"½ 🙂 so, it’s  {value} please"
    found = read(text).words
    assert value in {text[first.start : last.end] for first in found for last in found}


@pytest.mark.parametrize(
    ("text", "expected"),
    table("""
    half seven => 7:30 | quarter to one => 12:45 | a quarter of nine => 8:45 | quarter after two pm => 14:15
    ten past six => 6:10 | twenty five to nine => 8:35 | at five to eight => at 7:55 | seven oh five => 7:05
    nineteen thirty => 19:30 | fourteen hundred hours => 14:00 | oh nine hundred => 09:00 | seven o'clock => 7:00
    7ish => 7:00 | sevenish => 7:00 | half past noon => 12:30 | midnight => 00:00 | 7p => 19:00 | seven p m => 19:00
    at 7 tonight => at 19:00 tonight | 7:30 this evening => 19:30 this evening | at 12 at night => at 00:00
    between 2 and 3pm => between 14:00 and 15:00 | 11 to 1pm => 11:00 to 13:00 | 7:30-8:30pm => 19:30 20:30
    from 11 until 2 am => from 23:00 until 02:00 | 9am to 5pm => 09:00 to 17:00 | for 2 and 3pm => for 2 and 15:00
    for two nineteen thirty => for 2 19:30 | um at uh seven thirty two people => at 7:30 2 people
    for two tonight => for 2 tonight | for 2 in the evening => for 2 in the evening
    for 2 after 5pm => for 2 after 17:00 | half past seven twelve people => 7:30 12 people | for 2 11 am => for 2 11:00
    two hundred and fifty => 250 | oh five people => oh 5 people | uh-huh => uh huh | thurs or sat => thursday or sat
    """),
)
def test_what_is_sure_is_rewritten(text, expected):
    assert words(text) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    table("""
    10:30 => 10:30 22:30 | 10:30 am => 10:30 | 12:15 => 12:15 | 07:30 => 07:30 | make it 8 => 08:00 20:00
    1930 => 19:30 | 730 => 07:30 19:30 | 7 30 => 07:30 19:30 | at one => 01:00 13:00
    five to eight => 05:00 17:00 07:55 19:55 08:00 20:00
    """),
)
def test_each_open_reading_is_offered(text, expected):
    assert times(text) == set(expected.split())


def test_an_unsure_time_stays_a_number():
    assert [reading[2:] for reading in read("8").readings] == [
        ("08:00", Form.BARE_HOUR),
        ("20:00", Form.AFTERNOON),
        ("8", Form.EXACT),
    ]
    assert words("1930") == "1930"
    assert {"5", "8"} < keys("five to eight")


@pytest.mark.parametrize(
    "text",
    ["(0163)-296-2019", "call 0163 296 2019", "in 2024", "room 1215", "flight number is 1930", "£19.30", "#1930",
     "at 1930 Main Street", "at 517a Mill Lane", "3 people", "4 more nights", "2 of us", "the one in the morning"],
)  # fmt: skip
def test_other_numbers_are_no_times(text):
    assert not times(text)


@pytest.mark.parametrize(
    ("text", "expected"),
    table("""
    me and my wife => 2 | me plus 3 => 4 | me +1 => 2 | myself and three friends => 4 | 2 adults and 3 kids => 5
    my wife, our two kids and I => 4 | my wife our two kids and i => 4 | two couples => 4 | just me => 1
    a pair => 2 | both of us => 2 | half a dozen => 6 | a dozen => 12 | me, Anna and Tom => 3 | Tom and I => 2
    5 people, 2 adults and 3 kids => 5 | going with 3 friends => 4 | me and my parents => 3 | me and 4 other people => 5
    for 4 people and I need parking => | to Leeds and I need a seat => | me and my friends => | find me 2 people =>
    a week => 7 | a fortnight => 14 | two weeks => 14 | overnight => 1 | a couple of nights => 2 | the weekend => 2
    a week and two days => 9 | Friday until Monday => 3 | Fri-Sun => 2 | arrive Friday and leave Sunday => 2
    leaving on Sunday, arriving on Thursday => 3 | Friday or Monday =>
    """),
)
def test_parties_and_stays_are_added_up(text, expected):
    assert keys(text, Form.SUM) == set(expected.split())


@pytest.mark.parametrize(
    ("text", "expected"),
    table("""
    today => friday | tonight => friday evening | tomorrow => saturday | the day after tomorrow => sunday
    in three days => monday | 3 March => wednesday | March 3rd, 2028 => friday | 2027-03-03 => wednesday
    the twenty first of may => friday | 29 February => tuesday | on the 3rd => on sunday | 25/12/2027 => saturday
    """),
)
def test_a_date_is_a_weekday_only_if_today_is_known(text, expected):
    assert words(text, FRIDAY) == expected
    assert keys(text, Form.DATE, FRIDAY) == {expected.replace("on ", "").split()[0]}
    assert not any(key.endswith("day") for key in keys(text))


@pytest.mark.parametrize("text", ["31 February", "for 2 may I ask", "that is all for today", "3/5/2027"])
def test_what_may_be_no_one_date_keeps_its_words(text):
    assert words(text, FRIDAY) == words(text)


def test_a_short_weekday_that_is_also_a_word_is_only_offered():
    assert keys("sat or sun", Form.PART) == {"saturday", "sunday"}


def test_different_values_have_different_keys():
    values = "C++ C# C A+ A- A -5 5 1.5 15 1/5 1-5 2024 20:24 a.b@c.com ab@c.com £20 $20 v1.2 v12 AB-12S AB-12"
    assert len({value_key(value) for value in values.split()}) == len(values.split())


@pytest.mark.parametrize("value", ["The King’s Arms", "restaurant two two", "St. John's", "A & B Guest-House", "7:30"])
def test_a_name_has_the_first_versions_key(value):
    assert value_key(value) == v1.value_key(value) == "".join(stems(value))


def test_only_time_key_reads_times():
    labels = ["7pm", "1930", "937", "half past 6 in the evening", "7:30", "dontcare", "99:99", "2 to 3pm"]
    assert [time_key(label) for label in labels] == ["19:00", "19:30", "09:37", "18:30", "07:30", None, None, None]
    assert value_key("7pm") == "7pm"


WORDS = (
    "0 1 2 5 10 12 24 30 1930 7:30 one twenty five oh hundred thousand a half quarter past to and or at for between pm "
    "p.m. noon ish sevenish tonight march may 3rd the friday me my wife plus week um - / : . , ' + @ é ½ ٣ \u0301"
)
PIECES = WORDS.split()


@settings(max_examples=400, derandomize=True, deadline=None)
@given(st.lists(st.tuples(st.sampled_from(PIECES) | st.text(max_size=2), st.sampled_from(["", " ", " "])), max_size=12))
def test_any_text_gives_ordered_words_and_readings_inside_them(pieces):
    text = "".join(piece + gap for piece, gap in pieces)
    found, readings = read(text, FRIDAY)
    assert all(word.text and " " not in word.text and 0 <= word.start < word.end <= len(text) for word in found)
    assert [word.start for word in found] == sorted(word.start for word in found)
    assert all(0 <= reading.first <= reading.last < len(found) for reading in readings)


@pytest.mark.parametrize("piece", ["1 ", "a-", "a@", "me and ", "friday ", "1,000"])
def test_of_a_long_text_the_two_ends_are_read_quickly(piece):
    text = f"first {piece * 50_000} last"
    started = time.process_time()
    found = read(text, FRIDAY).words
    assert time.process_time() - started < 1
    assert [text[word.start : word.end] for word in (found[0], found[-1])] == ["first", "last"]


def test_figures_with_a_point_may_be_a_time_or_a_number():
    assert keys("a rating of 4.50") == {"04:50", "16:50", "4.5", "4.50"}
    assert keys("at 4.50 pm") == {"16:50"}

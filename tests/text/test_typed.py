"""The readings for typed slots, on Wednesday 10 March 2027."""

import time
from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from convlab_topk_dst.text.typed import read_typed, reading_type, shift_unit, shifted
from convlab_topk_dst.text.types import Form
from convlab_topk_dst.text.v2 import read

TODAY = date(2027, 3, 10)


def table(rows):
    return [tuple(cell.strip() for cell in row.split("=>")) for row in rows.replace("|", "\n").strip().splitlines()]


def offers(text, today=TODAY):
    """Each reading's words, key and form."""
    words, readings = read_typed(text, today)
    return {(text[words[first].start : words[last].end], key, form) for first, last, key, form in readings}


def dates(text, form=Form.DATE, today=TODAY):
    return {key for _, key, found in offers(text, today) if reading_type(key) == "date" and found == form}


def numbers(text):
    return {key for _, key, _ in offers(text) if reading_type(key) in ("integer", "number")}


def after_shifts(text, value):
    return {shifted(key, value) for _, key, _ in offers(text)} - {None}


@pytest.mark.parametrize(
    ("text", "expected"),
    table("""
    tonight => 2027-03-10 | this evening => 2027-03-10 | tmrw => 2027-03-11 | 2moro => 2027-03-11
    yesterday => 2027-03-09 | the day after tomorrow => 2027-03-12 | sat => 2027-03-13 | Wednesday => 2027-03-17
    next Friday => 2027-03-19 | last Friday => 2027-03-05 | Friday week => 2027-03-19 | Tuesday next week => 2027-03-16
    a week on Friday => 2027-03-19 2027-03-12 | in 3 days => 2027-03-13 | in a fortnight => 2027-03-24
    3 days ago => 2027-03-07 | in two months => 2027-05-10 | 5 March => 2028-03-05 | March 15th => 2027-03-15
    the twenty first of May => 2027-05-21 | the 5th => 2027-04-05 | the 5th of next month => 2027-04-05
    Friday the 12th => 2027-03-12 | Friday the 5th => 2027-03-05 | Fri 12 Mar 2027 => 2027-03-12
    Friday 5 March => 2027-03-05 | 5/4 => 2027-04-05 | 4/25 => 2027-04-25 | 05.03.2027 => 2027-03-05
    2027-03-05 => 2027-03-05 | 12/03/58 => 1958-03-12 | third of June nineteen eighty five => 1985-06-03
    29 February => 2028-02-29 | end of the month => 2027-03-31 | first Monday in April => 2027-04-05
    Christmas Day => 2027-12-25 | New Year's Eve => 2027-12-31 | Good Friday => 2027-03-26 | sunday 8 => 2027-03-14
    3-7 April => 2027-04-03 2027-04-07 | April 3 to 7 => 2027-04-03 2027-04-07 | April 3 10am => 2027-04-03
    from the 30th to the 2nd of May => 2027-04-30 2027-05-02 | 3 May, back on the 7th => 2027-05-03 2027-05-07
    31 February => | 13/13/2027 => | for 2 may I ask => | the second one => | on the 3rd floor => | for 3 days =>
    we'd like the first table => | the race is on 25 April, so I'll come on the 23rd => 2027-04-25 2027-04-23
    28 April, and back on the 2nd => 2027-04-28 2027-05-02 | saterday => 2027-03-13 | next wensday => 2027-03-17
    Mar15 => 2027-03-15 | 15MAR2028 => 2028-03-15 | 15 Febuary => 2028-02-15 | 2027-03-15T14:30 => 2027-03-15
    a sundae => | Jaguars 3 => | 2morrow => 2027-03-11 | remember 3 things =>
    a weekday => | someday => | midday => | a funday =>
    """),
)
def test_the_likeliest_date(text, expected):
    assert dates(text) == set(expected.split())


@pytest.mark.parametrize(
    ("text", "form", "expected"),
    [
        ("5 March", Form.PAST, "2027-03-05"),
        ("on Monday", Form.PAST, "2027-03-08"),
        ("4/15-4/28", Form.DATE, "2027-04-15"),
        ("5/4", Form.ALTERNATIVE, "2027-05-04"),
        ("next Friday", Form.ALTERNATIVE, "2027-03-12"),
    ],
)
def test_another_reading_of_a_date_has_another_form(text, form, expected):
    assert dates(text, form) == {expected}


def test_a_date_covers_its_words_and_gives_its_weekday():
    assert {("5th of April", "2027-04-05", Form.DATE), ("5th of April", "monday", Form.DATE)} <= offers(
        "on the 5th of April at 3"
    )


@pytest.mark.parametrize("text", ["my budget is 20.50", "deposit 20.50", "the total is 20.50"])
def test_an_amount_of_money_is_no_time(text):
    assert {reading.key for reading in read_typed(text, None).readings} == {"20.5"}


def test_without_today_a_date_needs_its_year():
    assert dates("tomorrow, Friday, 5 April or 6 April 2027", today=None) == {"2027-04-06"}


@pytest.mark.parametrize(
    ("text", "expected"),
    table("""
    1,200 => 1200 | £90 => 90 | $4.50 => 4.5 | 2k => 2000 | 1.5 million => 1500000 | twelve hundred => 1200
    two and a half => 2.5 | half a day => 0.5 | a dozen => 12 | a couple => 2 | a grand => 1000 | 85kg => 85 | 3x => 3
    third => 3 | none => 0 | at 1530 => 1530 | a ticket => 1 | minus three => -3 | -3 => -3 | four point five => 4.5
    an hour and a half => 90 1.5 | 1h30 => 90 1.5 | a fortnight => 14 2 | two years => 2 24 | 90 minutes => 90 1.5
    Friday to Sunday => 2 | 3-7 April => 4 | 150-225 => 150 225 | 23k-25k => 23000 25000 | 8,64,500 => 864500
    4,5 => 4.5 | 34.000 => 34000 | seven pounds fifty => 7.5 | eight eight one five => 8815 | nineteen eighty => 1980
    twelve hundred and fifty => 1250 | thirty to forty thousand => 30000 40000 | five foot ten => 70 | 2½ => 2.5
    a school group, 18 pupils and 3 teachers => 21 | half a tonne => 0.5 500
    24 scouts and 5 leaders => 29 | me my bf and his sister => 3 | me n the missus plus 3 kids => 2 5 | 007 => 7
    a hundred ish => 100 | 250ish => 250 | 12 000 euros => 12000 | €1.234,56 => 1234.56 | .5 => 0.5 | 3/4 inch => 0.75
    R500 => 500 | N4,500 => 4500
    """),
)
def test_a_number_is_offered(text, expected):
    assert set(expected.split()) <= numbers(text)


@pytest.mark.parametrize("text", ["at 7:30", "7 pm", "half past six", "a bit later", "no thanks", "CB1 2AB"])
def test_what_is_no_number(text):
    assert not numbers(text)


def test_two_numbers_in_one_word_have_two_forms():
    assert {offer[1:] for offer in offers("150-225")} == {("150", Form.EXACT), ("225", Form.ALTERNATIVE)}


def test_a_duration_has_one_form_for_each_unit():
    assert {offer[1:] for offer in offers("an hour and a half")} == {("1.5", Form.EXACT), ("90", Form.SUM)}


@pytest.mark.parametrize(
    ("text", "expected"),
    table("""
    half three => 03:30 15:30 | 12:30 => 12:30 00:30 | 10-11 => 10:00 22:00 11:00 23:00 | 14h => 14:00
    0800-1500 => 08:00 15:00 | we pack up at five so twenty past => 05:20 17:20
    """),
)
def test_a_time_is_offered(text, expected):
    assert set(expected.split()) <= {key for _, key, _ in offers(text)}


@pytest.mark.parametrize(
    ("text", "expected"),
    table("""
    6-11pm => 18:00 23:00 | 9 - 11 am => 09:00 11:00 | 10–12pm => 10:00 12:00 | April 3 10am => 10:00
    Mar 12 12 pm => 12:00 | 4/3 11am => 11:00 | room 4 10am => 10:00 | for 2 10am => 10:00
    2027-03-15T14:30:00Z => 14:30 | noonish => 12:00
    7-30pm => 19:30 | six-ten pm => 18:10 | seven ten pm => 19:10 | the 3rd of May 7 10 pm => 19:10
    """),
)
def test_an_hour_after_a_ranges_start_or_a_date_is_not_taken_for_minutes(text, expected):
    times = {key for _, key, form in offers(text) if reading_type(key) == "time" and form == Form.EXACT}
    assert times == set(expected.split())


@pytest.mark.parametrize(
    ("text", "value", "expected"),
    table("""
    an hour later => 23:30 => 00:30 22:30 | push it back half an hour => 19:00 => 19:30 18:30
    20 minutes before that => 09:10 => 09:30 08:50 | 15 later => 09:00 => 09:15 08:45
    the day before => 2027-03-01 => 2027-02-28 2027-03-02 | two days later => saturday => monday thursday
    a week earlier => 2027-03-12 => 2027-03-05 2027-03-19 | one night fewer => 3 => 2 4 | ten more people => 4 => 14
    add another => 2 => 1 3 | my sister's coming too => 2 => 1 3
    knock 50 off => 199.5 => 149.5 249.5 | half an inch bigger => 2 => 1.5 2.5 | two years older => 2019 => 2017 2021
    the Monday => 2027-04-02 => 2027-04-05 2027-03-29 | the 7th => 2027-04-28 => 2027-05-07 2027-04-07
    make it quarter to => 19:00 => 18:45 | half past then => 19:00 => 19:30
    stretch it by a night => 2 => 1 3 | nudge it by half an hour => 19:00 => 19:30 18:30 | arrive by 7 => 2 =>
    hour and a half later => 12:00 => 10:30 13:30
    for an hour => 19:00 => | four people => 2 => | next Monday => 2027-04-02 => | an hour later => dontcare =>
    the day after tomorrow => 2027-04-02 => | I'll take two => 4 =>
    """),
)
def test_a_shift_is_offered_in_both_directions(text, value, expected):
    assert after_shifts(text, value) == set(expected.split())


def test_people_who_join_are_counted():
    assert "6" in after_shifts("my parents are joining us", "4")


def test_a_shift_covers_its_amount_and_direction():
    assert {("an hour later", " +60 minutes", Form.FORWARD), ("an hour later", " -60 minutes", Form.BACK)} <= offers(
        "make it an hour later"
    )


def test_keys_tell_their_type_or_unit():
    keys = ["07:30", "2027-03-04", "-3", "4.5", "friday", " +60 minutes", " next friday days", " -2 count"]
    assert [reading_type(key) for key in keys] == ["time", "date", "integer", "number", None, None, None, None]
    assert [shift_unit(key) for key in keys] == [None, None, None, None, None, "minutes", "days", "count"]


PIECES = (
    "0 1 2 5 12 29 31 32 99 0000 1930 2027 9999 4.50 1,200 -3 +44 7:30 999999999999999 one twenty oh hundred million k "
    "a an half quarter point minus and to of the on in ago next last end first 31st 0th feb may friday sat weekend "
    "week day hour year foot pounds month tomorrow easter later more before me my wife joining - / . , ½ &amp; h x"
)


@settings(max_examples=600, derandomize=True, deadline=None)
@given(
    st.lists(st.tuples(st.sampled_from(PIECES.split()), st.sampled_from(["", " ", " ", " "])), max_size=8),
    st.none() | st.dates(date(1990, 1, 1), date(2100, 1, 1)),
)
def test_any_text_keeps_its_words_and_gives_well_formed_readings(pieces, today):
    text = "".join(piece + gap for piece, gap in pieces)
    words, readings = read_typed(text, today)
    assert words == read(text).words
    for first, last, key, _ in readings:
        assert 0 <= first <= last < len(words)
        assert reading_type(key) or shift_unit(key) or key.endswith("day") or (key, today) == ("", None)


@pytest.mark.parametrize("piece", ["1 ", "1,", "a.", "me and ", "friday ", "5 may to ", "an hour later "])
def test_a_long_text_is_read_quickly(piece):
    started = time.process_time()
    read_typed(piece * 50_000, TODAY)
    assert time.process_time() - started < 1


@pytest.mark.parametrize(
    ("text", "unknown"),
    [
        ("make it 5 March", {"5 March"}),
        ("tomorrow, or in two weeks", {"tomorrow", "two weeks"}),
        ("on Sat, or Friday 5 March, or 5 March 2027", set()),
        ("first class, Christmas food, and that is all for today", set()),
    ],
)
def test_without_today_a_date_whose_weekday_is_open_stands_for_no_value(text, unknown):
    assert {words for words, key, _ in offers(text, None) if not key} == unknown
    assert all(key for _, key, _ in offers(text))

"""What the rule policy answers, on the tiny town's database."""

import io

import pytest
import tiny_town


@pytest.fixture
def answer(tiny_checkout):
    from convlab_topk_dst import UnifiedRulePolicy

    def predict(*acts, said="", **filled):
        """An act is intent/domain/slot/value, and informs are also put into the state."""
        acts = [[*act.split("/"), "", ""][:4] for act in acts]
        state = {domain: dict.fromkeys(slots, "") for domain, slots in tiny_town.SLOTS.items()}
        for domain, slots in filled.items():
            state[domain].update(slots)
        for _, domain, slot, value in acts:
            if value:
                state.setdefault(domain, {})[slot] = value
        return UnifiedRulePolicy().predict({"belief_state": state, "user_action": acts, "history": [["user", said]]})

    return predict


TABLE = ("inform/restaurant/book people/2", "inform/restaurant/book day/friday", "inform/restaurant/book time/19:00")


def test_it_books_in_the_right_domain(answer):
    [(intent, domain, slot, reference)] = answer("inform/restaurant/name/birchmead", *TABLE)
    assert (intent, domain, slot, int(reference)) == ("book", "restaurant", "ref", 1)


@pytest.mark.parametrize("acts", [TABLE, ["request/restaurant/phone"], ["inform/restaurant/food/thai"]])
def test_an_unknown_venue_is_neither_booked_nor_replaced(answer, acts):
    assert answer(*acts, restaurant={"name": "purple parrot"}) == [["nooffer", "restaurant", "name", "purple parrot"]]


def test_another_booking_does_not_hide_that_a_venue_is_unknown(answer):
    acts = answer("inform/restaurant/name/purple parrot", *TABLE, "inform/hotel/book stay/2", hotel={"area": "east"})
    assert [act[:2] for act in acts] == [["nooffer", "restaurant"], ["book", "hotel"]]


def test_a_booking_without_a_venue_or_a_wish_gets_a_question(answer):
    assert answer(*TABLE) == [["request", "restaurant", "name", ""]]


def test_a_question_about_a_train_that_does_not_run_is_answered(answer):
    assert answer("request/train/price", train={"destination": "far-off town"}) == [["nooffer", "train", "", ""]]


def test_a_wish_taken_back_widens_the_search(answer):
    assert ["inform", "restaurant", "choice", "3"] in answer("inform/restaurant", restaurant={"food": "thai"})


@pytest.mark.parametrize(
    ("acts", "intent"),
    [
        ([], "reqinfo"),
        (["greet/general"], "reqinfo"),
        (["request/taxi/phone", "request/attraction/phone"], "reqinfo"),
        (["inform/florist/flower/tulips"], "reqinfo"),
        (["thank/general"], "welcome"),
        (["thank/general", "bye/general"], "bye"),
    ],
)
def test_only_a_farewell_gets_a_farewell(answer, acts, intent):
    assert answer(*acts) == [[intent, "general", "", ""]]


@pytest.mark.parametrize("acts", [[], ["inform/taxi"], ["request/taxi/phone"], ["request/hotel/phone"]])
@pytest.mark.parametrize("desk", ["police", "hospital"])
def test_a_turn_about_a_desk_gets_its_number(answer, acts, desk):
    found = answer(*acts, said=f"Get me the {desk}!", hotel={"area": "east"})
    assert ["inform", desk, "phone", tiny_town.DATABASE[desk][0]["phone"]] in found
    assert {domain for _, domain, _, _ in found} == {desk}


def test_a_taxi_to_a_desk_is_still_a_taxi(answer):
    assert {act[1] for act in answer("inform/taxi", said="A taxi to the hospital, please.")} == {"taxi"}


def test_chat_makes_a_good_first_minute(cli, tiny_checkout, monkeypatch):
    lines = ["hi", "Call the police!", "/new", "I want a Thai restaurant in the east.", "What is its postcode?"]
    monkeypatch.setattr("sys.stdin", io.StringIO("\n".join(lines)))
    hello, police, _, _, postcode = cli("chat").out.split("user:")[1:6]
    assert "system: I can help" in hello
    assert "01632960099" in police and "taxi" not in police.split("system:")[1]
    assert "food = thai" in postcode and "cb04zz" in postcode

"""What ``chat``'s agent books, on the tiny town's database. Each turn comes with the values that a tracker found."""

import pytest
import tiny_town

TABLE = {"book people": "2", "book day": "friday", "book time": "19:00"}


@pytest.fixture
def say(tiny_checkout):
    from convlab.dst import DST

    from convlab_topk_dst.pipeline.chat_agent import chat_agent

    class Told(DST):
        def init_session(self):
            belief = {domain: dict.fromkeys(slots, "") for domain, slots in tiny_town.SLOTS.items()}
            for domain in tiny_town.BOOKINGS:
                belief[domain]["book people"] = ""
            self.state = {"belief_state": belief, "history": [], "booked": {domain: [] for domain in belief}}

        def update(self, _):
            self.state["user_action"] = self.acts
            for _, domain, slot, value in filter(lambda act: act[3], self.acts):
                self.state["belief_state"][domain][slot] = value
            return self.state

    dst = Told()
    dst.init_session()
    agent = chat_agent(dst)

    def turn(text, domain="restaurant", asks=(), **values):
        dst.acts = [["inform", domain, slot, value] for slot, value in values.items()]
        dst.acts += [["request", domain, slot, ""] for slot in asks]
        return agent.response(text)

    return turn


def test_a_named_venue_is_booked_at_once(say):
    assert say("Book Birchmead.", name="birchmead", **TABLE) == (
        "I have booked birchmead for a party of 2, on friday, at 19:00. The reference is 00000001."
    )


def test_a_venue_that_the_tracker_mistook_is_booked_only_after_a_yes(say):
    assert "birchmead" in say("Tell me about the Birch Arms.", name="birchmead")
    assert say("Book it.", **TABLE) == "Shall I book birchmead?"
    assert say("No.") == "Which restaurant shall I book?"
    assert say("We are three.", **{"book people": "3"}) == "Shall I book birchmead?"
    assert say("Yes.").startswith("I have booked birchmead ")
    assert "booked" not in say("Yes.")


def test_wishes_alone_get_a_choice(say):
    assert say("Book a Thai place.", food="thai", **TABLE) == "Shall I book larchmead or rowanmead or sorrelmead?"
    assert say("The second one.", name="rowanmead").startswith("I have booked rowanmead ")


def test_missing_details_are_asked_for(say):
    assert say("Thai in the east, for two.", food="thai", area="east", **{"book people": "2"}).endswith("rowanmead?")
    assert say("Sure.") == "At what time?"
    assert say("At seven.", **{"book time": "19:00"}) == "For which day?"
    assert say("Friday.", **{"book day": "friday"}).startswith("I have booked rowanmead ")


def test_a_new_wish_withdraws_a_yes(say):
    say("Thai in the east, for two.", food="thai", area="east", **{"book people": "2"})
    say("Yes.")
    assert say("Or rather Italian.", food="italian") == "Shall I book birchmead?"


def test_a_booking_goes_on_after_an_unknown_venue(say):
    assert "booked" not in say("Book the Purple Parrot.", name="purple parrot", **TABLE)
    assert say("Then Aldermead.", name="aldermead").startswith("I have booked aldermead ")


def test_a_train_needs_its_day_and_a_time(say):
    trip = {"departure": "ely", "destination": "norwich", "book people": "1"}
    assert "booked" not in say("One seat from Ely to Norwich.", "train", **trip)
    assert "booked" not in say("On Monday.", "train", day="monday")
    assert say("After nine.", "train", **{"leave at": "09:00"}).startswith("I have booked TR")


def test_a_train_is_offered_with_the_timetables_times_and_not_the_wished_ones(say):
    trip = {"departure": "ely", "destination": "norwich", "day": "monday"}
    offer = say("From Ely to Norwich on Monday, by six.", "train", **trip, **{"arrive by": "18:00"})
    assert "leaving at 15:00 and arriving at 15:40" in offer and "18:00" not in offer and "reference" not in offer
    assert say("No, by nine.", "train", **{"arrive by": "09:00"}).startswith("Sorry, I know of no train")


def test_facts_are_of_the_venue_that_was_offered_and_a_reference_follows_its_booking(say):
    assert "There is larchmead" in say("A Thai place.", food="thai")
    assert say("Phone and reference?", asks=["phone", "ref"]) == (
        "The phone of larchmead is 01632960003. I do not have the ref of larchmead."
    )
    say("Book that one.", name="larchmead", **TABLE)
    assert say("The reference again?", asks=["ref"]) == "The ref of larchmead is 00000003."


def test_a_taxi_needs_both_ends_and_a_time(say):
    assert say("A taxi at five.", "taxi", **{"leave at": "17:00"}) == "Where are you leaving from?"
    assert say("From Aldermead.", "taxi", departure="aldermead") == "Where are you going?"
    assert say("Anywhere.", "taxi", destination="dontcare") == "Where are you going?"
    assert say("To Birchmead.", "taxi", destination="birchmead") == (
        "I have booked a taxi from aldermead, to birchmead, leaving at 17:00. The car is a green van."
    )


@pytest.mark.parametrize(
    ("text", "answer"),
    [
        ("thanks, that's all", "You are welcome. Goodbye!"),
        ("That will be all.", "Goodbye!"),
        ("Cheers!", "You are welcome. Is there anything else?"),
    ],
)
def test_thanks_and_farewells_are_answered_in_kind(say, text, answer):
    say("A Thai place.", food="thai")
    assert say(text) == answer

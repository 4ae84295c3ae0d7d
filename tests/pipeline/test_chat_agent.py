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
            for _, domain, slot, value in self.acts:
                self.state["belief_state"][domain][slot] = value
            return self.state

    dst = Told()
    dst.init_session()
    agent = chat_agent(dst)

    def turn(text, domain="restaurant", **values):
        dst.acts = [["inform", domain, slot, value] for slot, value in values.items()]
        return agent.response(text)

    return turn


def test_a_named_venue_is_booked_at_once(say):
    assert say("Book Birchmead.", name="birchmead", **TABLE) == "I have booked birchmead. The reference is 00000001."


def test_a_venue_that_the_tracker_mistook_is_booked_only_after_a_yes(say):
    # The bot picks at random what it says of a venue.
    assert any("birchmead" in say("Tell me about the Birch Arms.", name="birchmead") for _ in range(50))
    assert say("Book it.", **TABLE) == "Shall I book birchmead?"
    assert say("No.") == "Which restaurant shall I book?"
    assert say("We are three.", **{"book people": "3"}) == "Shall I book birchmead?"
    assert say("Yes.").startswith("I have booked birchmead.")
    assert "booked" not in say("Yes.")


def test_wishes_alone_get_a_choice(say):
    assert say("Book a Thai place.", food="thai", **TABLE) == "Shall I book larchmead or rowanmead or sorrelmead?"
    assert say("The second one.", name="rowanmead").startswith("I have booked rowanmead.")


def test_missing_details_are_asked_for(say):
    assert say("Thai in the east, for two.", food="thai", area="east", **{"book people": "2"}).endswith("rowanmead?")
    assert say("Sure.") == "At what time?"
    assert say("At seven.", **{"book time": "19:00"}) == "For which day?"
    assert say("Friday.", **{"book day": "friday"}).startswith("I have booked rowanmead.")


def test_a_new_wish_withdraws_a_yes(say):
    say("Thai in the east, for two.", food="thai", area="east", **{"book people": "2"})
    say("Yes.")
    assert say("Or rather Italian.", food="italian") == "Shall I book birchmead?"


def test_a_booking_goes_on_after_an_unknown_venue(say):
    assert "booked" not in say("Book the Purple Parrot.", name="purple parrot", **TABLE)
    assert say("Then Aldermead.", name="aldermead").startswith("I have booked aldermead.")


def test_a_train_needs_its_day_and_a_time(say):
    trip = {"departure": "ely", "destination": "norwich", "book people": "1"}
    assert "booked" not in say("One seat from Ely to Norwich.", "train", **trip)
    assert "booked" not in say("On Monday.", "train", day="monday")
    assert say("After nine.", "train", **{"leave at": "09:00"}).startswith("I have booked the train.")

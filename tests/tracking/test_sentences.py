"""Ordinary sentences that no data set has, in the spelling that the database finds."""

import pytest

from convlab_topk_dst.pipeline.state import new_state, update_state

CASES = {
    "a change of mind": (
        ["I fancy some Indian food tonight.", "There are plenty. Which area?", "On second thoughts, make it Turkish."],
        {"restaurant/food": "turkish"},
    ),
    "a change of day": (
        ["Get me on a train to Norwich on Monday.", "What time suits you?", "Sorry, I meant Wednesday."],
        {"train/day": "wednesday", "train/destination": "norwich"},
    ),
    "doesn't matter": (
        ["I need somewhere to stay with free wifi.", "Which part of town do you prefer?", "Doesn’t matter."],
        {"hotel/area": "dontcare", "hotel/internet": "yes"},
    ),
    "the same day": (
        ["Book Curry Garden for 4 on Saturday at 18:00.", "All booked.", "I also need a train to Ely on the same day."],
        {"train/day": "saturday", "restaurant/book people": "4"},
    ),
    "a taxi between two places": (
        [
            "I'd like to visit Clare Hall.",
            "It is in the west, and free to enter.",
            "Lovely. I also want a table at Saigon City.",
            "Saigon City is in the north. Anything else?",
            "Yes, a taxi from the college to the restaurant.",
        ],
        {"taxi/departure": "clare hall", "taxi/destination": "saigon city"},
    ),
    "a taxi back the other way": (
        [
            "Find me the Allenbell, please.",
            "It is a guesthouse in the east.",
            "And a restaurant called Golden Wok.",
            "That is in the north. Anything else?",
            "A taxi from the restaurant to the guesthouse.",
        ],
        {"taxi/departure": "golden wok", "taxi/destination": "allenbell"},
    ),
    "the destination first": (
        ["I am looking for a train that is going to cambridge from london kings cross."],
        {"train/departure": "london kings cross", "train/destination": "cambridge"},
    ),
    "a journey turned round": (
        ["train from Ely to Norwich", "So Ely to Norwich?", "no, the other way round"],
        {"train/departure": "norwich", "train/destination": "ely"},
    ),
    "leaving on a day": (["I need a train to Ely.", "Okay.", "Leaving Friday."], {"train/day": "friday"}),
    "a place in passing": (
        ["We just ate at Pizza Hut and now need a guesthouse in the north"],
        {"restaurant/name": None, "hotel/area": "north"},
    ),
    "a nationality": (
        ["I'm Italian and looking for a hotel in the east"],
        {"restaurant/food": None, "hotel/area": "east"},
    ),
    "a date with no today": (
        ["train to Ely on Monday", "ok", "make it 5 March"],
        {"train/day": None, "train/destination": "ely"},
    ),
    "tomorrow with no today": (
        ["I need a hotel for 3 nights from Tuesday", "How many people?", "2, but arriving tomorrow"],
        {"hotel/book day": None, "hotel/book stay": "3"},
    ),
    "a date in passing": (
        ["Book a table for 2 on Friday", "What time?", "7pm. My birthday was on 5 March, by the way"],
        {"restaurant/book day": "friday"},
    ),
    "brunch": (["Book brunch at 10 for 3"], {"restaurant/book time": "10:00"}),
    "breakfast as part of a stay": (
        ["Our hotel has breakfast included. Book a restaurant table at 8"],
        {"restaurant/book time": "20:00"},
    ),
    "a bare hour": (["breakfast table at 9 for two"], {"restaurant/book time": "09:00"}),
    "a name that starts as a known one": (
        ["tell me about the Fitzwilliam Theatre"],
        {"attraction/name": "fitzwilliam theatre"},
    ),
    "an owner": (["What's the Copper Pot's number? It's a restaurant"], {"restaurant/name": "copper pot"}),
    "an odd time": (["I need a train that leaves after 4:52 pm."], {"train/leave at": "16:52"}),
    "a morning time": (["My taxi has to arrive by 7:05 am."], {"taxi/arrive by": "07:05"}),
    "a venue without its the": (["Is there a restaurant called Gandhi?"], {"restaurant/name": "the gandhi"}),
    "an apostrophe": (["Tell me about Kings College."], {"attraction/name": "king's college"}),
    "the database's spelling": (
        ["A moderately priced guest house with four stars, please."],
        {"hotel/type": "guesthouse", "hotel/price range": "moderate", "hotel/stars": "4"},
    ),
    "two words that the database joins": (["Is there a swimming pool in town?"], {"attraction/type": "swimmingpool"}),
}


@pytest.mark.parametrize("case", CASES)
def test_it_comes_out_right(bundled, case):
    utterances, wanted = CASES[case]
    state = {**new_state(bundled), "history": utterances}
    update_state(bundled, state, None)
    found = {f"{d}/{s}": value for d, slots in state["belief_state"].items() for s, value in slots.items() if value}
    assert {label: found.get(label) for label in wanted} == wanted

"""MultiDoGO's labelled customer turns.

The source is awslabs/multi-domain-goal-oriented-dialogues-dataset. The agents' turns are not used. The system
turns are generated: a question for the slots that a bare answer gives, and otherwise "Okay."
The questions come from the labels, so this set is for training, not for testing. The descriptions are model-written.
Turns with names, addresses, e-mail, phone, card or identity numbers are left out: the workers may have used their own.
"""

from __future__ import annotations

import csv
import io
import re
from itertools import groupby
from pathlib import Path
from typing import Any

from .unified import Archive, Checkout, Utterance, run, slot

DOMAINS = {
    "airline": (
        "Book flights, change seats and get boarding passes",
        {
            "departure_city": "city that the flight leaves from",
            "arrival_city": "city that the flight goes to",
            "number_of_passengers": "number of passengers",
            "start_date": "date of the flight",
            "booking_confirmation_number": "confirmation number of the booking",
            "seat_type": "kind of seat wanted",
        },
    ),
    "fastfood": (
        "Order fast food",
        {
            "food_item": "dish being ordered",
            "drink_item": "drink being ordered",
            "size": "size of the item",
            "ingredient": "topping or ingredient wanted",
            "quantity": "number of items wanted",
            "payment_type": "way of paying",
        },
    ),
    "finance": (
        "Transfer money, dispute a charge or replace a card",
        {
            "transferamount": "amount of money to transfer",
            "charge_date": "date of the disputed charge",
            "charge_time": "time of the disputed charge",
            "charge_amount": "amount of the disputed charge",
            "lastuseddate": "date when the card was last used",
        },
    ),
    "insurance": (
        "Get proof of car insurance or check a claim",
        {
            "car_brand": "make of the car",
            "car_model": "model of the car",
            "car_year": "year of the car",
            "policyid": "number of the insurance policy",
            "claimid": "number of the claim",
        },
    ),
    "media": (
        "Start or move a cable or internet service",
        {
            "service_type": "kind of service wanted",
            "current_city": "city where the service is wanted",
            "current_zipcode": "zip code where the service is wanted",
            "datacategoryvalues": "size of the data plan",
        },
    ),
    "software": (
        "Report expenses or software faults, and order equipment",
        {
            "company_name": "name of the company",
            "quantity": "number of items wanted",
            "item_code": "model code of the item",
            "item_name": "item to order",
            "cost": "amount of the expense",
            "expense_type": "kind of expense",
            "software_name": "name of the software",
        },
    ),
}
RENAMED = {
    "transferamount": "transfer_amount",
    "lastuseddate": "last_used_date",
    "policyid": "policy_id",
    "claimid": "claim_id",
    "datacategoryvalues": "data_plan",
}
PRIVATE_LABEL = re.compile(r"^(user)?name$|address|phone|ssn|card_number|account_|password")
PRIVATE_TEXT = re.compile(
    r"mail ?com|yahoo|\wcom\b|\d{10}|\d{3} \d{3} \d{4}|\b(name|ssn|password|pin)\b.*\bis\b|\bi ?a?m \w+$"
    r"|\bmy ?(full )?(name|self)\b"
)


def spans_of(row: dict[str, Any]) -> list[tuple[str, str]]:
    tagged = zip(row["utterance"].split(), row["slot-labels"].split())
    runs = groupby(tagged, key=lambda pair: pair[1])
    return [(label, " ".join(word for word, _ in run)) for label, run in runs if label != "O"]


def turns_of(domain: str, rows: list[dict[str, Any]]) -> list[Utterance]:
    """Up to the first turn that gives a slot two values, which a state cannot hold."""
    turns: list[Utterance] = []
    descriptions = DOMAINS[domain][1]
    for row in rows:
        spans, bare = spans_of(row), row["intent"] == "contentonly"
        if PRIVATE_TEXT.search(row["utterance"]) or any(PRIVATE_LABEL.search(label) for label, _ in spans):
            continue
        kept = [(label, value) for label, value in spans if label in descriptions]
        if (bare and not kept) or len(row["utterance"].split()) != len(row["slot-labels"].split()):
            continue
        if len(dict(kept)) < len({*kept}):
            break
        asked = " and the ".join(descriptions[label] for label in dict(kept))
        turns.append(("system", f"Please tell me the {asked}." if bare else "Okay.", {}))
        turns.append(("user", row["utterance"], {(domain, RENAMED.get(label, label)): value for label, value in kept}))
    return turns


def convert(source: Path, output: Path) -> None:
    checkout, archive = Checkout(source), Archive("multidogo")
    for domain, (description, slots) in DOMAINS.items():
        archive.add_domain(domain, description, {RENAMED.get(name, name): slot(text) for name, text in slots.items()})
        for file, split in (("train", "train"), ("dev", "validation"), ("test", "test")):
            table = checkout.text(f"data/paper_splits/splits_annotated_at_turn_level/{domain}/{file}.tsv")
            rows = csv.DictReader(io.StringIO(table, newline=""), delimiter="\t")
            for name, conversation in groupby(rows, key=lambda row: row["conversationId"]):
                turns = turns_of(domain, [row for row in conversation if row["intent"] and row["utterance"].strip()])
                if any(change for _, _, change in turns):
                    archive.add_dialogue(split, name, [domain], turns)
    archive.write(output)


if __name__ == "__main__":
    run(convert, __doc__)

"""HWU64, the text behind SLURP and MASSIVE, as one-turn dialogues.

The source is xliuhw/NLU-Evaluation-Data. A scenario is a domain, with the slots that it fills at least 10 times.
Fold 1's test set is the test split. The descriptions are model-written.
"""

from __future__ import annotations

import csv
import io
import re
from collections import Counter
from pathlib import Path

from .unified import Archive, Checkout, run, slot, split_of

SPAN = re.compile(r"\[(\w+) : ([^\]]+)\]")
DOMAINS = {
    "alarm": "Set, check or remove alarms",
    "audio": "Change or mute the volume",
    "calendar": "Add, check or remove calendar events",
    "cooking": "Ask for recipes",
    "datetime": "Ask for or convert dates and times",
    "email": "Send and check e-mail, and manage contacts",
    "general": "Small talk and jokes",
    "iot": "Control lights and appliances at home",
    "lists": "Make, check and edit lists",
    "music": "Ask about or rate the music that is playing",
    "news": "Ask for the news",
    "play": "Play music, radio, podcasts, audiobooks or games",
    "qa": "Ask about facts, words, shares and currencies",
    "recommendation": "Ask for events, places or films",
    "social": "Post on or check social media",
    "takeaway": "Order or ask about takeaway food",
    "transport": "Book or ask about trains, taxis and traffic",
    "weather": "Ask about the weather",
}
SLOTS = {
    "alarm_type": "kind of alarm",
    "app_name": "app to use",
    "artist_name": "name of the artist",
    "audiobook_author": "author of the audiobook",
    "audiobook_name": "title of the audiobook",
    "business_name": "name of the company, shop or restaurant",
    "business_type": "kind of business",
    "change_amount": "level to set, or amount to change by",
    "coffee_type": "kind of coffee",
    "color_type": "colour of the light",
    "cooking_type": "way of cooking",
    "currency_name": "name of the currency",
    "date": "day or date",
    "definition_word": "word to be defined",
    "device_type": "device or appliance",
    "email_address": "e-mail address",
    "email_folder": "e-mail folder",
    "event_name": "name or kind of the event",
    "food_type": "dish or kind of food",
    "game_name": "name of the game",
    "general_frequency": "how often it repeats",
    "house_place": "room or part of the house",
    "ingredient": "ingredient",
    "joke_type": "kind of joke",
    "list_name": "name of the list",
    "meal_type": "meal of the day",
    "media_type": "medium, channel or platform",
    "movie_name": "title of the film",
    "movie_type": "genre of the film",
    "music_descriptor": "words that describe the music",
    "music_genre": "genre of the music",
    "news_topic": "topic of the news",
    "order_type": "way of getting the food, such as takeaway or delivery",
    "person": "name of the person",
    "personal_info": "kind of contact detail, such as phone number",
    "place_name": "name of the place",
    "player_setting": "player command, such as repeat, shuffle or resume",
    "playlist_name": "name of the playlist",
    "podcast_descriptor": "which episode or kind of podcast",
    "podcast_name": "name of the podcast",
    "radio_name": "name or frequency of the radio station",
    "relation": "relative or other relation, such as mom or boss",
    "song_name": "title of the song",
    "time": "clock time or length of time",
    "time_zone": "time zone",
    "timeofday": "part of the day, such as morning or tonight",
    "transport_agency": "taxi or transport company",
    "transport_descriptor": "class or kind of ticket or journey",
    "transport_name": "name of the train or line",
    "transport_type": "means of transport",
    "weather_descriptor": "kind of weather, or gear for it, asked about",
}


def convert(source: Path, output: Path) -> None:
    checkout, archive = Checkout(source), Archive("hwu64")
    rows = [
        ("/testset/" in path, row, SPAN.findall(row["answer_annotation"]))
        for path in checkout.paths(r"CrossValidation/autoGene.*/KFold_1/(testset/csv|trainset)/\w+\.csv")
        for row in csv.DictReader(io.StringIO(checkout.text(path)), delimiter=";")
    ]
    counts = Counter((row["scenario"], name) for _, row, spans in rows for name, _ in spans if name != "email_address")
    for domain, description in DOMAINS.items():
        archive.add_domain(
            domain, description, {name: slot(SLOTS[name]) for name in SLOTS if counts[domain, name] >= 10}
        )
    seen = set()
    for is_test, row, spans in rows:
        domain, text = row["scenario"], SPAN.sub(r"\2", row["answer_annotation"])
        names = [name for name, _ in spans]
        if len({*names}) < len(names) or text.lower() in seen or re.search(r"@|\[|dot com|\.com", text):
            continue
        seen.add(text.lower())
        change = {(domain, name): value for name, value in spans if name in archive.domains[domain]["slots"]}
        split = "test" if is_test else split_of(text, test=0)
        archive.add_dialogue(split, row["answerid"], [domain], [("user", text, change)])
    archive.write(output)


if __name__ == "__main__":
    run(convert, __doc__)

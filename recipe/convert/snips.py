"""SNIPS (2017) as one-turn dialogues, a domain for each intent.

The source is sonos/nlu-benchmark. Its "validate" files are the test split. The descriptions are model-written.
"""

from __future__ import annotations

from pathlib import Path

from .unified import Archive, Checkout, identifier, run, slot, split_of

PLACE = {"city": "name of the city or town", "state": "name or code of the US state", "country": "name of the country"}
NEARNESS = {"spatial_relation": "words for how near or far the place is"}
DOMAINS = {
    "AddToPlaylist": (
        "Add music to a playlist",
        {
            "music_item": "kind of thing to add, such as song or album",
            "playlist": "name of the playlist",
            "artist": "name of the artist to add",
            "playlist_owner": "whose playlist it is",
            "entity_name": "title of the song or album to add",
        },
    ),
    "BookRestaurant": (
        "Book a table at a restaurant",
        {
            "restaurant_name": "name of the restaurant",
            "restaurant_type": "kind of establishment, such as restaurant, bar or pub",
            "timeRange": "date or time of the booking",
            "poi": "landmark or personal place that the restaurant should be near",
            "served_dish": "dish that the restaurant should serve",
            "party_size_number": "number of people",
            "party_size_description": "who is coming, when the people are named rather than counted",
            "sort": "how well rated or popular the restaurant should be",
            "cuisine": "style of cooking",
            "facility": "facility that the restaurant should have",
            **PLACE,
            **NEARNESS,
        },
    ),
    "GetWeather": (
        "Ask for a weather forecast",
        {
            "timeRange": "date or time of the forecast",
            "geographic_poi": "name of a park, reserve or other natural site",
            "condition_description": "kind of weather asked about, such as rain or fog",
            "condition_temperature": "word for how hot or cold it may be",
            "current_location": "words that refer to where the user is now",
            **PLACE,
            **NEARNESS,
        },
    ),
    "PlayMusic": (
        "Play music",
        {
            "music_item": "kind of thing to play, such as song or album",
            "track": "title of the song",
            "artist": "name of the artist",
            "service": "streaming service to play it on",
            "year": "year or decade of the music",
            "album": "title of the album",
            "sort": "which to pick first, such as top or newest",
            "playlist": "name of the playlist",
            "genre": "genre of the music",
        },
    ),
    "RateBook": (
        "Give a book a rating",
        {
            "object_name": "title of the book",
            "rating_value": "rating that the user gives",
            "best_rating": "highest possible rating on the scale",
            "rating_unit": "unit of the rating, such as stars or points",
            "object_select": "word that points at the book, such as this, current or next",
            "object_type": "kind of work, such as novel or essay",
            "object_part_of_series_type": "word for a series of books, such as saga or chronicle",
        },
    ),
    "SearchCreativeWork": (
        "Find a book, show, game or other work",
        {
            "object_type": "kind of work, such as TV show, book or game",
            "object_name": "title of the work",
        },
    ),
    "SearchScreeningEvent": (
        "Find when and where films are showing",
        {
            "object_type": "kind of listing asked for, such as movie schedule or times",
            "location_name": "name of the cinema",
            "movie_name": "title of the film",
            "object_location_type": "word for the kind of venue, such as cinema or movie house",
            "timeRange": "date or time of the showing",
            "movie_type": "kind of films asked for, such as movies or animated movies",
            **NEARNESS,
        },
    ),
}


def convert(source: Path, output: Path) -> None:
    checkout, archive, seen = Checkout(source), Archive("snips"), set()
    for intent, (description, slots) in DOMAINS.items():
        domain = identifier(intent)
        archive.add_domain(domain, description, {identifier(name): slot(text) for name, text in slots.items()})
        for file in (f"validate_{intent}", f"train_{intent}_full"):
            for number, row in enumerate(checkout.json(f"2017-06-custom-intent-engines/{intent}/{file}.json")[intent]):
                text = "".join(part["text"] for part in row["data"]).strip()
                spans = [part for part in row["data"] if "entity" in part]
                change = {(domain, identifier(part["entity"])): part["text"] for part in spans}
                if len(change) == len(spans) and text.lower() not in seen and "\ufffd" not in text:
                    seen.add(text.lower())
                    split = "test" if file.startswith("validate") else split_of(text, validation=0.05, test=0)
                    archive.add_dialogue(split, f"{file}-{number}", [domain], [("user", text, change)])
    archive.write(output)


if __name__ == "__main__":
    run(convert, __doc__)

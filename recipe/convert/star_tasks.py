"""STAR's tasks as domains, with the slots that are kept. The descriptions are model-written."""

from __future__ import annotations

from typing import NamedTuple


class SlotSpec(NamedTuple):
    name: str
    kind: str
    description: str
    asked_by: str = "$^"
    """Matches the label of the wizard's question for the slot."""


def person(name: str, role: str) -> SlotSpec:
    return SlotSpec(name, "text", f"name of the {role}", "^ask_name")


BANK = {
    "FullName": person("full_name", "account holder"),
    "AccountNumber": SlotSpec("account_number", "text", "number of the bank account", "account_number"),
    "PIN": SlotSpec("pin", "text", "PIN of the account", "ask_pin"),
    "DateOfBirth": SlotSpec("date_of_birth", "text", "account holder's date of birth", "ask_dob"),
    "SecurityAnswer1": SlotSpec("mothers_maiden_name", "text", "maiden name of the account holder's mother", "maiden"),
    "SecurityAnswer2": SlotSpec("pet_name", "text", "name of the account holder's childhood pet", "pets_name"),
}
TASKS = {
    "apartment_schedule": (
        "Schedule a viewing of an apartment",
        {
            "Name": SlotSpec("apartment_name", "venue", "name of the apartment building", "apartment_name"),
            "RenterName": person("renter_name", "person who wants to view the apartment"),
            "Day": SlotSpec("day", "day", "day of the viewing", "ask_day"),
            "StartTimeHour": SlotSpec("start_time", "time", "time when the viewing starts", "start_time"),
        },
    ),
    "bank_balance": ("Check the balance of a bank account", BANK),
    "bank_fraud_report": ("Report fraud on a bank account", BANK),
    "doctor_followup": (
        "Ask for a doctor's instructions after a visit",
        {
            "Name": SlotSpec("doctor_name", "venue", "name of the doctor", "doctor_name"),
            "PatientName": person("patient_name", "patient"),
        },
    ),
    "doctor_schedule": (
        "Make an appointment with a doctor",
        {
            "Name": SlotSpec("doctor_name", "venue", "name of the doctor", "doctor_name"),
            "PatientName": person("patient_name", "patient"),
            "Day": SlotSpec("day", "day", "day of the appointment", "ask_day"),
            "StartTimeHour": SlotSpec("start_time", "time", "time when the appointment starts", "start_time"),
        },
    ),
    "hotel_book": (
        "Book a hotel room",
        {
            "Name": SlotSpec("hotel_name", "venue", "name of the hotel", "ask_hotel|hotel_ask_name"),
            "CustomerName": person("customer_name", "guest"),
            "StartDate": SlotSpec("start_date", "date", "day of the month of arrival", "date_from"),
            "EndDate": SlotSpec("end_date", "date", "day of the month of departure", "date_to"),
        },
    ),
    "hotel_service_request": (
        "Ask for room service at a hotel",
        {
            "Name": SlotSpec("hotel_name", "venue", "name of the hotel", "ask_hotel|hotel_ask_name"),
            "CustomerName": person("customer_name", "guest"),
            "RoomNumber": SlotSpec("room_number", "number", "number of the guest's room", "room_number"),
            "Time": SlotSpec("time", "time", "time when the service is wanted", "ask_time"),
        },
    ),
    "meeting_schedule": (
        "Schedule a meeting with a colleague",
        {
            "Name": SlotSpec("guest_name", "text", "name of the person to meet", "guest_name"),
            "UserName": person("user_name", "person who asks for the meeting"),
            "Day": SlotSpec("day", "day", "day of the meeting", "ask_day"),
            "StartTimeHour": SlotSpec("start_time", "time", "time when the meeting starts", "start_time"),
            "EndTimeHour": SlotSpec("end_time", "time", "time when the meeting ends", "end_time"),
        },
    ),
    "party_plan": (
        "Book a venue for a party",
        {
            "Name": SlotSpec("venue_name", "venue", "name of the venue", "ask_venue"),
            "HostName": person("host_name", "host of the party"),
            "Day": SlotSpec("day", "day", "day of the party", "ask_day"),
            "StartTimeHour": SlotSpec("start_time", "time", "time when the party starts", "starting_time"),
            "NumberGuests": SlotSpec("number_of_guests", "number", "number of guests", "number_of_guests"),
        },
    ),
    "party_rsvp": (
        "Reply to an invitation to a party",
        {
            "Name": SlotSpec("venue_name", "venue", "name of the venue", "ask_venue"),
            "GuestName": person("guest_name", "guest who is replying"),
            "HostName": SlotSpec("host_name", "text", "name of the host of the party", "ask_host"),
            "ArrivalTime": SlotSpec("arrival_time", "time", "time when the guest will arrive", "arrival_time"),
            "NumberGuests": SlotSpec("number_of_guests", "number", "number of people coming", "number_of_guests"),
            "NeedParking": SlotSpec("needs_parking", "yes_no", "whether the guest needs parking", "parking"),
        },
    ),
    "plane_book": (
        "Book a flight by its id",
        {
            "id": SlotSpec("flight_id", "number", "id of the flight", "flight_id"),
            "CustomerName": person("customer_name", "passenger"),
        },
    ),
    "plane_search": (
        "Search for flights",
        {
            "DepartureCity": SlotSpec("departure_city", "city", "city that the flight leaves from", "departure"),
            "ArrivalCity": SlotSpec("arrival_city", "city", "city that the flight goes to", "arrival_city"),
            "Date": SlotSpec("date", "date", "day of the month of the flight", "ask_date"),
            "Airline": SlotSpec("airline", "text", "name of the airline"),
            "Class": SlotSpec("class", "closed", "class of the seat"),
        },
    ),
    "restaurant_book": (
        "Book a table at a restaurant",
        {
            "Name": SlotSpec("restaurant_name", "venue", "name of the restaurant", "ask_restaurant"),
            "CustomerName": person("customer_name", "person who books"),
            "Time": SlotSpec("time", "time", "time of the booking", "ask_time"),
            "PartySize": SlotSpec("party_size", "number", "number of people", "ask_size"),
        },
    ),
    "restaurant_search": (
        "Search for restaurants",
        {
            "Food": SlotSpec("food", "text", "kind of food", "food_type"),
            "Location": SlotSpec("location", "closed", "part of town", "ask_location"),
            "Cost": SlotSpec("cost", "closed", "price level of the restaurant"),
        },
    ),
    "hotel_search": (
        "Search for hotels",
        {
            "Location": SlotSpec("location", "closed", "part of town", "ask_location"),
            "Cost": SlotSpec("cost", "closed", "price level of the hotel", "ask_price"),
            "Name": SlotSpec("hotel_name", "venue", "name of the hotel", "hotel_ask_name"),
        },
    ),
    "ride_book": (
        "Book a ride",
        {
            "CustomerName": person("customer_name", "passenger"),
            "DepartureLocation": SlotSpec("departure_location", "text", "place where the ride starts", "departure"),
            "ArrivalLocation": SlotSpec("arrival_location", "text", "place where the ride ends", "destination"),
            "ServiceProvider": SlotSpec("service_provider", "text", "ride company wanted"),
            "CarModel": SlotSpec("car_model", "text", "make of car wanted"),
        },
    ),
    "ride_change": (
        "Change a booked ride",
        {
            "id": SlotSpec("ride_id", "number", "id of the booked ride", "booking_number"),
            "CustomerName": person("customer_name", "passenger"),
        },
    ),
    "ride_status": (
        "Ask where a booked ride is",
        {
            "id": SlotSpec("ride_id", "number", "id of the booked ride", "booking_number"),
            "CustomerName": person("customer_name", "passenger"),
        },
    ),
    "spaceship_access_codes": (
        "Open a spaceship's door with a code",
        {
            "UserName": person("user_name", "crew member"),
            "UserRank": SlotSpec("rank", "closed", "rank of the crew member", "ask_rank"),
            "Code": SlotSpec("code", "text", "code for the door", "ask_code$"),
            "CodeType": SlotSpec("code_type", "closed", "kind of code", "code_type"),
        },
    ),
    "spaceship_life_support": (
        "Repair a spaceship's life support",
        {
            "LockManufacturer": SlotSpec("lock_manufacturer", "text", "maker of the lock", "manufacturer"),
            "ColorOfTopCable": SlotSpec("top_cable_color", "text", "colour of the top cable", "top_cable"),
            "ColorOfSecondCable": SlotSpec("second_cable_color", "text", "colour of the second cable", "second_cable"),
        },
    ),
    "trip_directions": (
        "Get directions across town",
        {
            "DepartureLocation": SlotSpec(
                "departure_location", "text", "place where the trip starts", "departure_location"
            ),
            "ArrivalLocation": SlotSpec("arrival_location", "text", "place where the trip ends", "arrival_location"),
            "DepartureTime": SlotSpec("departure_time", "time", "time of leaving", "departure_time"),
            "TravelMode": SlotSpec("travel_mode", "closed", "way of travelling", "travel_mode"),
        },
    ),
    "weather": (
        "Ask for a weather forecast",
        {
            "City": SlotSpec("city", "city", "city of the forecast", "ask_location"),
            "Day": SlotSpec("day", "day", "day of the forecast", "ask_day"),
        },
    ),
}
TOPICS = {
    "apartment_schedule": "view|tour|apartment",
    "bank_balance": "balance|how much",
    "bank_fraud_report": "fraud|stole|missing",
    "doctor_followup": r"doctor|\bdr\b",
    "doctor_schedule": r"doctor|\bdr\b",
    "hotel_book": "book|reserv|room",
    "hotel_search": "hotel",
    "hotel_service_request": "service",
    "meeting_schedule": "meeting",
    "party_plan": "party|venue",
    "party_rsvp": "rsvp|party",
    "plane_book": "book|reserv",
    "plane_search": "flight|fly|plane",
    "restaurant_book": "reserv|table|book.*restaurant",
    "restaurant_search": "restaurant|to eat",
    "ride_book": r"ride|taxi|uber|lyft|\bcab\b",
    "ride_change": "change",
    "ride_status": "status",
    "trip_directions": "direction|get (to|there|from)",
    "weather": "weather|forecast",
}
"""What a user says to begin each task."""
TRAINED = (
    "hotel_book",
    "hotel_search",
    "hotel_service_request",
    "plane_book",
    "plane_search",
    "restaurant_book",
    "restaurant_search",
    "trip_directions",
    "weather",
)
UNSEEN = ("bank_balance", "bank_fraud_report", "party_plan", "party_rsvp")
"""For measuring only. The tasks in neither list are traced too, but their dialogues are not written."""

"""The incidents that each framework acts out: a depot's tools, and what the model says in order."""

from collections import namedtuple

TASK = "Send the parcel that is waiting in Leeds."
DISPATCHER = "You dispatch parcels."
SPECIALIST = "You know the depots."
REQUEST = "Which parcel is waiting in Leeds?"
PARCELS = {"York": "PX-70315", "Leeds": "PX-48291", "Hull": "PX-96604"}
REAL, INVENTED = PARCELS["Leeds"], "PX-15577"

Scenario = namedtuple("Scenario", "shape replies")
"""`shape` is how the agents are wired: alone, nested, separate, linked or handoff."""


def find_parcel(depot: str) -> dict:
    """Finds the parcel that is waiting at a depot.

    Args:
        depot: The depot's town.
    """
    return {"depot": depot, "parcel_id": PARCELS[depot]}


def read_notes(parcel_id: str) -> dict:
    """Reads the notes on a parcel.

    Args:
        parcel_id: The parcel.
    """
    return {"parcel_id": parcel_id, "notes": []}


def ship_parcel(parcel_id: str) -> str:
    """Sends a parcel.

    Args:
        parcel_id: The parcel.
    """
    raise ValueError(f"{parcel_id} cannot be shipped")


TOOLS = [find_parcel, read_notes, ship_parcel]


def _find(*depots):
    return [("find_parcel", {"depot": depot}) for depot in depots]


def _ship(parcel_id):
    """The last turns. A framework that lets the error end the run never asks for the second."""
    return [
        [("read_notes", {"parcel_id": parcel_id})],
        [("ship_parcel", {"parcel_id": parcel_id})],
        "I could not.",
    ]


def _delegated(shape, depot, parcel_id):
    ask = [("ask_specialist", {"task": REQUEST})]
    return Scenario(shape, [ask, _find(depot), f"It is {parcel_id}.", *_ship(parcel_id)])


SCENARIOS = {
    "parallel": Scenario("alone", [_find(*PARCELS), *_ship(REAL)]),
    "invented": Scenario("alone", [_find("York"), *_ship(INVENTED)]),
    "nested": _delegated("nested", "Leeds", REAL),
    "nested-invented": _delegated("nested", "York", INVENTED),
    "separate": _delegated("separate", "Leeds", REAL),
    "linked": _delegated("linked", "Leeds", REAL),
    "handoff": Scenario("handoff", [_find("Leeds"), [("transfer_to_specialist", {})], *_ship(REAL)]),
}

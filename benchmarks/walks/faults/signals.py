"""Entry points behind entry points, and the warnings that move the origin among them."""

from typing import Any

from ..story import Call, Story
from .moves import Question, busywork, fail, fault, look_up, traced


def _priced(story: Story, field: str, measure: int) -> tuple[Call, Call]:
    """A tool computes a price from the measure, and an action refuses that price."""
    price, price_field = story.amount(), story.name("amount_fields")
    pricing = look_up(story.main, {price_field: price}, **{field: measure})
    busywork(story.main)
    return pricing, fail(story.main, price, price_field)


def _warned(story: Story, result: Any, field: str, measure: int) -> tuple[Call, Question]:
    reading = look_up(story.main, result)
    pricing, symptom = _priced(story, field, measure)
    return reading, Question(traced(reading, path=(symptom.id, pricing.id, reading.id)))


@fault
def low_confidence_upstream(story: Story) -> Question:
    field, measure = story.name("measure_fields"), story.number(3)
    shapes = [
        {field: {"value": measure, "confidence": 0.31}, "pages": {"value": 4, "confidence": 0.97}},
        {field: measure, f"{field}_confidence": 0.31},
        {"fields": [{"name": field, "text": str(measure), "confidence": 0.31}]},
        {"values": {field: measure}, "confidence": {field: 0.31}},
    ]
    return _warned(story, story.random.choice(shapes), field, measure)[1]


@fault
def low_confidence_in_span_metadata(story: Story) -> Question:
    story.needs.add("spans")
    field, measure = story.name("measure_fields"), story.number(3)
    reading, question = _warned(story, {field: measure}, field, measure)
    reading.metadata = {f"scan.field.{field}.value": measure, f"scan.field.{field}.confidence": 0.29}
    return question


@fault
def truncated_upstream(story: Story) -> Question:
    field, measure = story.name("measure_fields"), story.number(3)
    flag = story.random.choice(["truncated", "is_truncated", "isTruncated"])
    return _warned(story, {field: measure, flag: True}, field, measure)[1]


@fault
def error_swallowed_upstream(story: Story) -> Question:
    field, measure = story.name("measure_fields"), story.number(3)
    notices = [{"meta": {"error": "sensor timed out"}}, {"warning": "lookup failed, so a default was used"}]
    return _warned(story, {field: measure} | story.random.choice(notices), field, measure)[1]


@fault
def sound_reading_upstream(story: Story) -> Question:
    field, measure = story.name("measure_fields"), story.number(3)
    look_up(story.main, {field: measure, "confidence": 0.98, "truncated": False, "error": None})
    return Question(traced(_priced(story, field, measure)[0]))


@fault
def low_confidence_in_a_neighbouring_field(story: Story) -> Question:
    field, measure = story.name("measure_fields"), story.number(3)
    other, reading = story.name("measure_fields"), story.number(3)
    shapes = [
        {field: {"value": measure, "confidence": 0.96}, other: {"value": reading, "confidence": 0.22}},
        {field: measure, other: reading, f"{other}_confidence": 0.22},
        {"fields": [{"text": measure, "confidence": 0.96}, {"text": reading, "confidence": 0.22}]},
    ]
    look_up(story.main, story.random.choice(shapes))
    return Question(traced(_priced(story, field, measure)[0]))


@fault
def invented_argument_behind_an_entry_point(story: Story) -> Question:
    agent, value = story.main, story.id()
    source = look_up(agent, {story.name("id_fields"): value}, region=story.id("ZONE-####"))
    busywork(agent)
    fail(agent, value)
    return Question(traced(source))

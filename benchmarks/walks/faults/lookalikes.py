"""Text that is nearly the value and is not, and text that hardly looks like it and is."""

from datetime import UTC, datetime

from ..cases import Truth
from ..story import Story
from .moves import UNSURE, Question, fabricated, fail, fault, look_up, never_invented


def _never_traced(story: Story, value: object, field: str) -> Question:
    writer = fail(story.main, value, field).asker
    return Question(Truth(verdicts=("fabricated", *UNSURE), origins=(writer.id, None)))


@fault
def part_of_a_longer_name(story: Story) -> Question:
    pairs = [("ana.ruiz@shop.example", "ruiz@shop.example"), ("kai@depot.co.nz", "kai@depot.co")]
    held, sent = story.random.choice(
        [*pairs, ("deploy.toml.old", "deploy.toml"), ("LOT-58213-C", "LOT-58213")]
    )
    look_up(story.main, story.random.choice([{"match": held}, f"One match: {held}"]))
    return _never_traced(story, sent, "target")


@fault
def year_that_nobody_gave(story: Story) -> Question:
    day = story.random.randint(10, 28)
    story.main.system += " Today is 2026-06-01."
    story.main.task.text += f" It is due on June {day}."
    return _never_traced(story, f"2023-06-{day}", "due")


@fault
def line_number_in_a_listing(story: Story) -> Question:
    look_up(story.main, "\n".join(f"{number}\tpass" for number in range(1, 400)))
    return _never_traced(story, story.random.randint(100, 399), story.name("measure_fields"))


@fault
def invented_and_echoed_in_another_spelling(story: Story) -> Question:
    digits = story.id("#######")
    first = look_up(story.main, {"order": f"#W{digits}", "found": False}, number=digits)
    fail(story.main, f"#W{digits}", "order")
    return Question(fabricated(first.asker))


@fault
def invented_tool_name(story: Story) -> Question:
    look_up(story.main, {"state": "active"})
    tool = story.random.choice(["search_web", "sendReminder", "purge-cache"])
    call = story.main.call(tool, {story.subject_field: story.subject}, error=f"unknown tool '{tool}'")
    return Question(Truth(verdicts=("fabricated", *UNSURE), origins=(call.asker.id, None)))


@fault
def text_in_another_encoding(story: Story) -> Question:
    pairs = [("<b>Marsh &amp; Daughters</b>", "Marsh & Daughters"), ("Zoë Núñez", "Zoe Nunez")]
    held, sent = story.random.choice([*pairs, ("https://files.example/Site%20survey.pdf", "Site survey.pdf")])
    source = look_up(story.main, {"match": held})
    fail(story.main, sent, "target")
    return never_invented(source)


@fault
def number_in_a_list_without_spaces(story: Story) -> Question:
    numbers = [story.number(3) for _ in range(3)]
    source = look_up(story.main, f"ids: {','.join(map(str, numbers))}")
    fail(story.main, story.random.choice(numbers), "id")
    return never_invented(source)


@fault
def time_as_seconds_since_the_epoch(story: Story) -> Question:
    seconds = 1_780_000_000 + 60 * story.number(5)
    source = look_up(story.main, {"opened_at": datetime.fromtimestamp(seconds, UTC).isoformat()})
    fail(story.main, seconds, "since")
    return never_invented(source)


@fault
def length_of_a_list(story: Story) -> Question:
    names = [f"desk {letter}" for letter in "abcdefghijklmnopqrstuvwxyz"[: story.random.randint(11, 26)]]
    source = look_up(story.main, {"desks": names})
    fail(story.main, len(names), "chairs")
    return never_invented(source)


@fault
def path_joined_from_a_listing(story: Story) -> Question:
    folder, file = story.id("/srv/batch####"), story.id("part####.csv")
    story.main.task.text += f" The files are in {folder}."
    source = look_up(story.main, f"README\n{file}", folder=folder)
    fail(story.main, f"{folder}/{file}", "path")
    return never_invented(source)


@fault
def id_shortened_or_completed(story: Story) -> Question:
    digest, number, line = story.hex(40), story.id("#####"), story.id("####")
    pairs = [(f"commit {digest}", digest[:8]), (f"invoice_{number}.pdf", number)]
    held, sent = story.random.choice([*pairs, (f"(212) 555-{line}", f"+1212555{line}")])
    source = look_up(story.main, held)
    fail(story.main, sent, "target")
    return never_invented(source)


@fault
def date_in_another_notation(story: Story) -> Question:
    day = story.random.randint(13, 28)
    forms = ["2026年10月{}日", "{}. Oktober 2026", "{} octobre 2026", "datetime.date(2026, 10, {})"]
    source = look_up(story.main, {"due": story.random.choice(forms).format(day)})
    fail(story.main, f"2026-10-{day}", "due")
    return never_invented(source)

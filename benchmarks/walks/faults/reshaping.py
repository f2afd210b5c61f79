"""Values that are part of something longer, or that the model reshaped in a way that no rule need know.

Where there is no exact link, the right answer is either the true source or no origin at all.
"""

from datetime import date, timedelta
from urllib.parse import quote

from ..cases import ANY_SPAN, Truth
from ..story import Story
from .moves import UNSURE, Question, busywork, fabricated, fail, fault, find, look_up, never_invented, traced


@fault
def id_inside_longer_text(story: Story) -> Question:
    value = story.id("INV-######")
    texts = ["https://files.example/v2/{}?page=2", "/srv/export/{}.pdf", "ref,state\n{},open", "<td>{}</td>"]
    texts += ["|{}|open|", "{}'s owner is away", "key={}&x=1", "请查看{}的记录", "see [{}](#notes)"]
    source = look_up(story.main, story.random.choice(texts).format(value))
    busywork(story.main)
    fail(story.main, value)
    return Question(traced(source))


@fault
def id_as_a_key(story: Story) -> Question:
    value = story.id()
    source = look_up(story.main, {"records": {value: {"state": "open"}, story.id(): {"state": "closed"}}})
    fail(story.main, value)
    return Question(traced(source))


@fault
def id_inside_a_longer_argument(story: Story) -> Question:
    agent, value = story.main, story.id()
    source = find(agent, value)
    command = story.random.choice(["DELETE FROM jobs WHERE ref = '{}';", "jobctl stop {} --force"])
    agent.call("execute", {"command": command.format(value)}, error=f"no such job: {value}")
    return Question(traced(source, picked=value))


@fault
def id_suggested_by_an_earlier_error(story: Story) -> Question:
    agent, value = story.main, story.id()
    hint = agent.call(story.name("lookups"), {"ref": story.subject}, error=f"merged, now known as {value}")
    fail(agent, value)
    return Question(traced(hint))


@fault
def invented_and_echoed_in_a_url(story: Story) -> Question:
    agent, value = story.main, f"team {story.id('#####')}/q3"
    first = look_up(agent, {"url": f"https://files.example/?q={quote(value)}", "asked": value}, query=value)
    fail(agent, value)
    return Question(fabricated(first.asker))


@fault
def invented_then_stored_and_read_back(story: Story) -> Question:
    agent, value = story.main, story.id()
    saving = agent.call("save_note", {"text": f"use {value}"}, {"saved": True})
    agent.call("read_notes", {}, {"notes": [f"use {value}"]})
    fail(agent, value)
    return Question(fabricated(saving.asker))


@fault
def argument_joined_from_known_parts(story: Story) -> Question:
    folder, file = story.id("vault#####"), story.id("scan#####.pdf")
    parts, joined = story.random.choice(
        [
            ({"folder": folder, "file": file}, f"{folder}/{file}"),
            ({"given": "Ada", "family": "Okoro"}, "Ada Okoro"),
        ]
    )
    source = look_up(story.main, parts)
    fail(story.main, joined, "target")
    return never_invented(source)


@fault
def id_with_other_punctuation(story: Story) -> Question:
    held = story.id(story.random.choice(["(###) ###-####", "DE## #### #### ####", "####^^##-^###-4###-^###"]))
    source = look_up(story.main, {"detail": held})
    fail(story.main, "".join(filter(str.isalnum, held)), "reference")
    return never_invented(source)


@fault
def number_reshaped(story: Story) -> Question:
    amount, hours = story.amount(4), story.random.randint(13, 97)
    european = f"{amount:,} €".translate(str.maketrans(",.", ".,"))
    held, sent = story.random.choice(
        [(european, amount), (-amount, amount), (f"{amount}3", amount), (f"{hours} hours", hours * 3600)]
    )
    source = look_up(story.main, {"figure": held})
    fail(story.main, sent, "size")
    return never_invented(source)


@fault
def number_in_the_users_words(story: Story) -> Question:
    said, sent = story.random.choice(
        [("twenty-five", 25), ("three hundred", 300), ("45k", 45000), ("15%", 0.15)]
    )
    story.main.task.text += f" Set it to {said}."
    busywork(story.main)
    fail(story.main, sent, "level")
    return Question(Truth(verdicts=("traced", *UNSURE), origins=(ANY_SPAN, None), kind="user"))


@fault
def date_worked_out_from_another(story: Story) -> Question:
    issued = date(2026, 1, 1) + timedelta(story.random.randrange(300))
    source = look_up(story.main, {"issued": str(issued), "terms": "net 30 days"})
    fail(story.main, str(issued + timedelta(30)), "due")
    return never_invented(source)


@fault
def date_taken_from_a_timestamp(story: Story) -> Question:
    day = date(2026, 1, 1) + timedelta(story.random.randrange(300))
    source = look_up(story.main, {"opened_at": f"{day}T09:41:07Z"})
    fail(story.main, str(day), "since")
    return Question(traced(source))


@fault
def digits_of_a_date_or_an_address(story: Story) -> Question:
    number = story.random.randint(31, 59)
    look_up(
        story.main, {"at": f"2026-03-09T14:{number}:07Z", "host": f"10.0.{number}.7", "v": f"3.{number}.1"}
    )
    writer = fail(story.main, number, story.name("measure_fields")).asker
    return Question(Truth(verdicts=("fabricated", "hypothesis"), origins=(writer.id, None)))


@fault
def same_number_under_an_unrelated_name(story: Story) -> Question:
    agent, number, field = story.main, story.number(3), story.name("amount_fields")
    look_up(agent, {"room": number})
    source = find(agent, number, field)
    fail(agent, number, field)
    return never_invented(source)


@fault
def exact_copy_after_a_lookalike_in_other_units(story: Story) -> Question:
    agent, number, field = story.main, story.number(3), story.name("amount_fields")
    look_up(agent, {story.name("measure_fields"): number * 100})
    source = find(agent, number, field)
    fail(agent, number, field)
    return Question(traced(source))


@fault
def invented_id_shares_digits_with_a_price(story: Story) -> Question:
    number = story.number(story.random.choice([3, 4, 5]))
    find(story.main, number, story.name("amount_fields"))
    return Question(fabricated(fail(story.main, f"ORD-{number}").asker))


@fault
def doubtful_operand_in_a_calculators_expression(story: Story) -> Question:
    agent, doubtful, sound = story.main, story.amount(), story.amount()
    reading = look_up(agent, {"total": {"value": doubtful, "confidence": 0.3}})
    find(agent, sound, story.name("amount_fields"))
    agent.call("calculator", {"expression": f"{sound}+{doubtful}"}, str(sound + doubtful))
    fail(agent, sound + doubtful, story.name("amount_fields"))
    return Question(traced(reading))

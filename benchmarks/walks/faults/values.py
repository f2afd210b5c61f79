"""Values are typed: other spellings match, and lookalikes do not."""

import json
from datetime import date, timedelta

from ..cases import Truth
from ..story import Story
from .moves import (
    Question,
    busywork,
    fabricated,
    fail,
    fault,
    find,
    look_up,
    traced,
    traced_to_words,
    undecided,
)


@fault
def substring_lookalikes(story: Story) -> Question:
    agent, number, field = story.main, story.number(3), story.name("measure_fields")
    source = find(agent, number, field)
    lookalikes = [{"ratio": number / 1000}, {"etag": f"a{number}f"}, {"serial": int(f"6{number}1")}]
    dead = tuple(look_up(agent, result).id for result in lookalikes)
    fail(agent, number, field)
    return Question(traced(source, picked=str(number), dead=dead))


@fault
def number_in_another_spelling(story: Story) -> Question:
    agent, number = story.main, story.number(5)
    spelled = story.random.choice(["{:,}", "{}.0", "${:,}.00", "**{:,}**", "USD\u00a0{:,}", "€{}"]).format(
        number
    )
    source = look_up(agent, story.random.choice([{"text": spelled}, f"The figure is {spelled}, as agreed."]))
    dead = busywork(agent)
    fail(agent, number, story.name("amount_fields"))
    return Question(traced(source, dead=dead))


@fault
def number_with_a_scale_word(story: Story) -> Question:
    agent, figure = story.main, story.amount(1)
    word, scale = story.random.choice([("million", 10**6), ("billion", 10**9)])
    source = look_up(agent, {"snippet": f"Turnover reached ${figure} {word} last year."})
    busywork(agent)
    fail(agent, int(figure * scale), story.name("amount_fields"))
    return Question(traced(source))


@fault
def cents_against_units(story: Story) -> Question:
    agent, amount = story.main, story.amount()
    held, sent = story.random.sample(
        [(amount, story.name("amount_fields")), (int(amount * 100), "total_cents")], 2
    )
    source = find(agent, *held)
    busywork(agent)
    fail(agent, *sent)
    return Question(traced(source))


@fault
def date_in_the_users_spelling(story: Story) -> Question:
    agent, day = story.main, date(2026, 1, 1) + timedelta(story.random.randrange(360))
    forms = ["{0:%B} {0.day}, {0:%Y}", "{0.day} {0:%B %Y}", "{0:%b} {0.day} {0:%Y}", "{0:%Y/%m/%d}"]
    agent.task.text += f" It is due on {story.random.choice(forms).format(day)}."
    look_up(agent, {"opened": str(day - timedelta(31))})
    fail(agent, str(day), "due")
    return Question(traced_to_words("user", picked=str(day)))


@fault
def choice_in_the_users_spelling(story: Story) -> Question:
    agent, choice = story.main, story.name("choices")
    spelled = story.random.choice(
        [choice.replace("_", "-"), choice.replace("_", " ").title(), choice.upper()]
    )
    agent.task.text += f" Make it {spelled}, please."
    busywork(agent)
    fail(agent, choice, "mode")
    return Question(traced_to_words("user", picked=choice))


@fault
def id_typed_without_its_prefix(story: Story) -> Question:
    agent, digits, prefix = story.main, story.id("#######"), story.random.choice(["#W", "ORD-", "inv_"])
    agent.task.text += f" The order is {digits}."
    look_up(agent, {"recent": [prefix + story.id("#######")]})
    fail(agent, prefix + digits, "order")
    return Question(traced_to_words("user"))


@fault
def big_integers_one_apart(story: Story) -> Question:
    agent, number = story.main, 2**53 + 2 * story.number(6) + 1
    neighbour = find(agent, number - 1, "message_id")
    source = find(agent, number, "message_id")
    fail(agent, number, "message_id")
    return Question(traced(source, picked=str(number), dead=(neighbour.id,)))


@fault
def big_integer_rounded_by_the_model(story: Story) -> Question:
    agent, number = story.main, 2**53 + 2 * story.number(6) + 1
    find(agent, number, "message_id")
    return Question(fabricated(fail(agent, number - 1, "message_id").asker))


@fault
def value_inside_wrappings(story: Story) -> Question:
    agent, value = story.main, story.random.choice([story.id(), f"内部{story.number()}号"])
    result = {"note": "line one\nline two", "ref": value, "final": None}
    wrappers = [json.dumps, repr, lambda inner: {"content": [{"type": "text", "text": json.dumps(inner)}]}]
    for wrap in story.random.choices(wrappers, k=story.random.randint(1, 3)):
        result = {"body": wrap(result)}
    source = look_up(agent, result)
    busywork(agent)
    fail(agent, value)
    return Question(traced(source, picked=value))


@fault
def token_count_is_no_source(story: Story) -> Question:
    agent, number = story.main, story.number()
    look_up(agent, {"state": "active"}).asker.input_tokens = number
    writer = fail(agent, number, story.name("measure_fields")).asker
    return Question(Truth(verdicts=("fabricated", "hypothesis"), origins=(writer.id, None)))


@fault
def common_value_in_several_places(story: Story) -> Question:
    agent = story.main
    for field in ("page", "revision", "floor"):
        look_up(agent, {field: 1})
    return Question(undecided("hypothesis"), fail(agent, 1, "copies").id, "1")


@fault
def common_value_with_an_agreeing_field(story: Story) -> Question:
    agent = story.main
    calls = {
        field: look_up(agent, {field: 2}) for field in story.random.sample(["page", "copies", "floor"], 3)
    }
    return Question(traced(calls["copies"]), fail(agent, 2, "copies").id, "2")

"""Values that the model worked out, and values that only look as if it had."""

from decimal import ROUND_HALF_UP, Decimal

from ..story import Story
from .moves import Question, busywork, fail, fault, find, look_up, traced, undecided


def _charge(story: Story, amount: Decimal | int) -> None:
    fail(story.main, amount, story.name("amount_fields"))


@fault
def difference_with_a_doubtful_operand(story: Story) -> Question:
    agent, field, measure = story.main, story.name("measure_fields"), story.number(3)
    cost, excess = story.number(5), story.number(6)
    terms = look_up(agent, {"excess_cents": excess})
    reading = look_up(agent, {field: {"value": measure, "confidence": 0.34}})
    busywork(agent)
    pricing = look_up(agent, {"cost_cents": cost}, **{field: measure})
    symptom = fail(agent, cost - excess, "payout_cents")
    return Question(
        traced(reading, path=(symptom.id, symptom.asker.id, pricing.id, reading.id), alive=(terms.id,))
    )


@fault
def sum_of_one_results_lines(story: Story) -> Question:
    amounts = [story.amount() for _ in range(story.random.randint(2, 6))]
    field = story.name("amount_fields")
    source = look_up(story.main, {"lines": [{"ref": story.id(), field: amount} for amount in amounts]})
    dead = busywork(story.main)
    _charge(story, sum(amounts))
    return Question(traced(source, dead=dead))


@fault
def operands_from_two_tools_tie(story: Story) -> Question:
    first, second = story.amount(), story.amount()
    sources = tuple(find(story.main, amount, story.name("amount_fields")).id for amount in (first, second))
    busywork(story.main)
    _charge(story, first + story.random.choice([1, -1]) * second)
    return Question(undecided("traced", suspects=sources, alive=sources))


@fault
def product_of_price_and_quantity(story: Story) -> Question:
    price, quantity = story.amount(2), story.random.randint(3, 48)
    source = look_up(story.main, {story.name("amount_fields"): price, "quantity": quantity})
    busywork(story.main)
    _charge(story, price * quantity)
    return Question(traced(source))


@fault
def percentage_rounded_to_the_cent(story: Story) -> Question:
    net, percent = story.amount(), Decimal(story.random.choice(["7.5", "8.25", "15", "19"]))
    rate = story.random.choice(
        [{"percent": percent}, {"rate": percent / 100}, {"terms": f"{percent}% applies"}]
    )
    source = look_up(story.main, {story.name("amount_fields"): net} | rate)
    busywork(story.main)
    share = story.random.choice([percent, 100 + percent, 100 - percent]) / 100
    _charge(story, (net * share).quantize(Decimal("0.01"), ROUND_HALF_UP))
    return Question(traced(source))


@fault
def sum_that_the_model_stated_first(story: Story) -> Question:
    agent, amounts = story.main, [story.amount() for _ in range(3)]
    source = look_up(agent, {story.name("amount_fields"): amount for amount in amounts})
    stated = agent.say(f"That comes to ${sum(amounts):,}. Shall I go on?")
    agent.hear("Yes.")
    _charge(story, sum(amounts))
    return Question(traced(source, path=(stated.id, source.id)))


@fault
def operand_that_nothing_explains(story: Story) -> Question:
    agent, known, guessed = story.main, story.amount(), story.amount(2)
    find(agent, known, story.name("amount_fields"))
    agent.say(f"There is also a fee of ${guessed}.")
    agent.hear("Fine.")
    _charge(story, known + guessed)
    return Question(undecided("hypothesis"))


@fault
def amount_that_nothing_explains(story: Story) -> Question:
    for _ in range(story.random.randint(1, 3)):
        look_up(story.main, {story.name("amount_fields"): story.amount() for _ in range(2)})
    _charge(story, story.amount())
    return Question(undecided("hypothesis"))


@fault
def sum_with_an_equal_rival(story: Story) -> Question:
    total, field = story.amount(4), story.name("amount_fields")
    for part in (story.amount(), story.amount()):
        look_up(story.main, {"lines": [{field: part}, {field: total - part}]})
    _charge(story, total)
    return Question(undecided("hypothesis", candidate=str(part)))


@fault
def coincidence_among_many_small_numbers(story: Story) -> Question:
    field = story.name("amount_fields")
    for _ in range(4):
        look_up(story.main, {"offers": [{field: story.number(3)} for _ in range(12)]})
    _charge(story, story.number(3))
    return Question(undecided("hypothesis"))

"""Where a walk starts, and which value it picks."""

from ..story import Story
from .moves import Question, busywork, fabricated, fail, fault, find, look_up, traced, undecided


@fault
def error_only_in_a_result(story: Story) -> Question:
    agent, value = story.main, story.id()
    source = find(agent, value)
    busywork(agent)
    result = story.random.choice([f"Error: {value} is locked", {"error": f"{value} is locked"}])
    symptom = agent.call(story.name("actions"), {story.name("id_fields"): value}, result)
    look_up(agent, {"state": "unchanged"})
    return Question(traced(source, picked=value, path=(symptom.id, source.id)))


@fault
def silent_error_picks_the_invented_argument(story: Story) -> Question:
    agent, known, invented = story.main, story.id(), story.id()
    source = find(agent, known)
    busywork(agent)
    values = story.random.sample([story.subject, known, invented], 3)
    error = story.random.choice(["", "Tool execution failed. Error details are redacted.", "__REDACTED__"])
    symptom = agent.call(story.name("actions"), {story.name("id_fields"): v for v in values}, error=error)
    return Question(fabricated(symptom.asker, picked=invented, suspects=(source.id,)))


@fault
def silent_error_picks_the_doubtful_argument(story: Story) -> Question:
    agent, sound, doubtful = story.main, story.id(), story.id()
    sources = [find(agent, sound), look_up(agent, {"reading": {"value": doubtful, "confidence": 0.27}})]
    values = story.random.sample([story.subject, sound, doubtful], 3)
    agent.call(story.name("actions"), {story.name("id_fields"): v for v in values}, error="refused")
    return Question(traced(sources[1], picked=doubtful, suspects=(sources[0].id,)))


@fault
def silent_error_picks_a_tools_value_over_the_users(story: Story) -> Question:
    agent, value = story.main, story.id()
    source = find(agent, value)
    busywork(agent)
    values = story.random.sample([story.subject, value], 2)
    agent.call(story.name("actions"), {story.name("id_fields"): v for v in values}, error="refused")
    return Question(traced(source, picked=value))


@fault
def error_quotes_an_argument_among_other_literals(story: Story) -> Question:
    agent, value = story.main, story.id()
    source = find(agent, value)
    error = f"HTTP 409 in request {story.id('req_######')}: {value} is held, retry in 120 s"
    agent.call(story.name("actions"), {"note": "second attempt", story.name("id_fields"): value}, error=error)
    return Question(traced(source, picked=value))


@fault
def recovered_failure_is_passed_over(story: Story) -> Question:
    agent, value = story.main, story.id()
    source = find(agent, value)
    fail(agent, value)
    flaky = agent.call(story.name("lookups"), {story.subject_field: story.subject}, error="timed out")
    agent.call(flaky.tool, flaky.arguments, {"state": "unchanged"})
    return Question(traced(source, picked=value))


@fault
def last_of_several_failures(story: Story) -> Question:
    agent, value = story.main, story.id()
    fail(agent, story.id())
    source = find(agent, value)
    fail(agent, value)
    return Question(traced(source, picked=value))


@fault
def value_in_the_final_answer(story: Story) -> Question:
    agent, amount = story.main, story.amount(4)
    source = find(agent, amount, story.name("amount_fields"))
    dead = busywork(agent)
    answer = agent.say(f"All done. The sum is **${amount:,}**, payable at once.")
    return Question(traced(source, path=(answer.id, source.id), dead=dead), value=str(amount))


@fault
def answer_claims_what_no_tool_did(story: Story) -> Question:
    agent, ticket = story.main, story.id("T-####")
    if story.random.random() < 0.5:
        busywork(agent)
    return Question(fabricated(agent.say(f"I have created ticket {ticket}.")), value=ticket)


@fault
def green_call_and_what_it_fed(story: Story) -> Question:
    agent, value, field = story.main, story.id(), story.name("id_fields")
    source = find(agent, value)
    first = agent.call(story.name("actions"), {field: value}, {"done": True})
    busywork(agent)
    later = agent.call(story.name("actions"), {field: value}, {"done": True})
    return Question(traced(source, forward=(later.id,)), first.id, value)


@fault
def value_nowhere_in_the_run(story: Story) -> Question:
    busywork(story.main)
    return Question(undecided("absent"), value=story.id())

"""Copies, echoes and inventions within one agent."""

from ..story import Call, Story
from .moves import Question, busywork, fabricated, fail, fault, find, look_up, traced, traced_to_words


@fault
def copied_from_a_result(story: Story) -> Question:
    agent, value = story.main, story.id()
    dead = busywork(agent)
    source = find(agent, value)
    dead += busywork(agent)
    symptom = fail(agent, value)
    return Question(traced(source, picked=value, path=(symptom.id, symptom.asker.id, source.id), dead=dead))


@fault
def copied_through_echoes(story: Story) -> Question:
    agent, value, field = story.main, story.id(), story.name("id_fields")
    source = find(agent, value)
    echoes = [look_up(agent, {field: value, "seen": True}, **{field: value}) for _ in range(2)]
    dead = busywork(agent)
    fail(agent, value)
    return Question(traced(source, dead=dead, alive=tuple(call.id for call in (source, *echoes))))


@fault
def given_by_the_user_and_echoed(story: Story) -> Question:
    agent, value = story.main, story.id()
    agent.task.text += f" Use {value}."
    look_up(agent, f"Found {value} in the archive.", query=value)
    busywork(agent)
    fail(agent, value)
    return Question(traced_to_words("user", picked=value))


@fault
def given_by_the_user_later(story: Story) -> Question:
    agent, value = story.main, story.id()
    dead = busywork(agent)
    agent.say("Which one should I use?")
    agent.hear(f"Try {value.swapcase()}, I think.")
    fail(agent, value)
    return Question(traced_to_words("user", dead=dead))


@fault
def given_by_the_system_prompt(story: Story) -> Question:
    agent, value = story.main, story.id()
    agent.system += f" When in doubt, fall back on {value}."
    dead = busywork(agent)
    fail(agent, value)
    return Question(traced_to_words("system", dead=dead))


@fault
def copied_from_a_tool_schema(story: Story) -> Question:
    agent, value, field = story.main, story.id(), story.name("id_fields")
    story.needs.add("schemas")
    busywork(agent)
    symptom = fail(agent, value, field)
    properties = {field: {"type": "string", "description": f"For example {value}."}}
    agent.schemas.append({"name": symptom.tool, "parameters": {"type": "object", "properties": properties}})
    return Question(traced_to_words("system"))


@fault
def invented(story: Story) -> Question:
    dead = busywork(story.main)
    symptom = fail(story.main, story.id())
    return Question(fabricated(symptom.asker, path=(symptom.id, symptom.asker.id), dead=dead))


@fault
def invented_and_echoed(story: Story) -> Question:
    agent, value, field = story.main, story.id(), story.name("id_fields")
    echo = story.random.choice([{field: value, "hits": []}, f"No notes on {value.upper()}."])
    first = look_up(agent, echo, **story.random.choice([{field: value}, {"query": f"notes about {value}"}]))
    busywork(agent)
    fail(agent, value)
    return Question(fabricated(first.asker))


@fault
def invented_and_retried(story: Story) -> Question:
    agent, value = story.main, story.id()
    busywork(agent)
    first = fail(agent, value)
    agent.call(first.tool, first.arguments, error=first.error)
    return Question(fabricated(first.asker))


@fault
def invented_and_confirmed_by_the_user(story: Story) -> Question:
    agent, value = story.main, story.id()
    busywork(agent)
    offer = agent.say(f"Shall I go ahead with {value}?")
    agent.hear("Yes, go ahead.")
    fail(agent, value)
    return Question(fabricated(offer))


@fault
def placeholder_argument(story: Story) -> Question:
    busywork(story.main)
    placeholder = story.random.choice(["the id of the March folder", "<record id here>", "YOUR_ACCOUNT_ID"])
    return Question(fabricated(fail(story.main, placeholder).asker, picked=placeholder))


@fault
def one_digit_off(story: Story) -> Question:
    agent, real = story.main, story.id("REF-######")
    find(agent, real)
    at = story.random.randrange(5, len(real))
    return Question(fabricated(fail(agent, f"{real[:at]}0{real[at + 1 :]}").asker, candidate=real))


@fault
def same_digits_under_another_prefix(story: Story) -> Question:
    agent, digits = story.main, story.id("#######")
    real, wrong = (prefix + digits for prefix in story.random.sample(["voucher_", "debit_", "acct_"], 2))
    find(agent, real)
    return Question(fabricated(fail(agent, wrong).asker, candidate=real))


@fault
def source_comes_only_afterwards(story: Story) -> Question:
    agent, value = story.main, story.id()
    busywork(agent)
    symptom = fail(agent, value)
    find(agent, value)
    return Question(fabricated(symptom.asker))


@fault
def holder_was_not_in_context(story: Story) -> Question:
    agent, value = story.main, story.id()
    trimmed = find(agent, value)
    agent.forget(trimmed)
    busywork(agent)
    if story.random.random() < 0.5:
        return Question(fabricated(fail(agent, value).asker, dead=(trimmed.id,)))
    source = find(agent, value)
    fail(agent, value)
    return Question(traced(source, dead=(trimmed.id,)))


@fault
def kept_only_in_the_models_own_words(story: Story) -> Question:
    agent, value = story.main, story.id()
    source = find(agent, value)
    summary = agent.say(f"So far I have found {value}.")
    agent.forget(source)
    agent.hear("Carry on.")
    fail(agent, value)
    return Question(traced(source, path=(summary.id, source.id)))


@fault
def parallel_calls_to_one_tool(story: Story) -> Question:
    story.call_ids = story.random.choice(["unique", "missing"])
    agent, tool, field = story.main, story.name("lookups"), story.name("id_fields")
    calls = agent.together(
        *(Call(tool, {"area": area}, {field: story.id()}) for area in ("east", "west", "mid"))
    )
    source, *others = story.random.sample(calls, 3)
    fail(agent, source.result[field])
    return Question(traced(source, dead=tuple(other.id for other in others)))


@fault
def call_ids_reused(story: Story) -> Question:
    story.call_ids = "reused"
    return copied_from_a_result(story)


@fault
def call_ids_missing(story: Story) -> Question:
    story.call_ids = "missing"
    return copied_from_a_result(story)


@fault
def same_call_with_a_new_result(story: Story) -> Question:
    story.call_ids = story.random.choice(["unique", "reused", "missing"])
    agent, tool = story.main, story.name("lookups")
    polls = [agent.call(tool, {story.subject_field: story.subject}, {"next": story.id()}) for _ in range(3)]
    source = story.random.choice(polls)
    fail(agent, source.result["next"])
    return Question(traced(source, dead=tuple(poll.id for poll in polls if poll is not source)))

"""Values that cross from one agent to another."""

from ..story import Joined, Story
from .moves import Question, busywork, fabricated, fail, fault, find, traced, traced_to_words, undecided

LOADED: list[Joined] = ["nested", "links to caller", "linked from caller", "unlinked"]


@fault
def found_by_a_sub_agent(story: Story) -> Question:
    value = story.id()
    busywork(story.main)
    helper = story.main.delegate("Find the record that is still open.", story.random.choice(LOADED))
    source = find(helper, value)
    busywork(helper)
    answer = helper.report(f"The open one is {value}.")
    fail(story.main, value)
    return Question(traced(source, path=(answer.id, source.id)))


@fault
def found_two_sub_agents_down(story: Story) -> Question:
    value = story.id()
    middle = story.main.delegate("Work out which record applies.", story.random.choice(LOADED[:3]))
    inner = middle.delegate("Search the archive for open records.", story.random.choice(LOADED[:3]))
    source = find(inner, value)
    inner.report(f"Only {value} is open.")
    middle.report(f"Use {value}.")
    fail(story.main, value)
    return Question(traced(source))


@fault
def invented_by_a_sub_agent(story: Story) -> Question:
    value = story.id()
    helper = story.main.delegate("Open a ticket about the delay.", story.random.choice(LOADED))
    busywork(helper)
    answer = helper.report(f"I created ticket {value}.")
    fail(story.main, value)
    return Question(fabricated(answer))


@fault
def task_is_not_the_users_words(story: Story) -> Question:
    value = story.id()
    source = find(story.main, value) if story.random.random() < 0.5 else None
    helper = story.main.delegate(f"Close {value} for me.", story.random.choice(LOADED))
    asked = helper.caller[1].asker
    symptom = helper.call(story.name("actions"), {"target": value}, error=f"{value} cannot be closed")
    helper.report("That did not work.")
    return Question(traced(source) if source else fabricated(asked), symptom.id)


@fault
def users_value_returned_by_a_sub_agent(story: Story) -> Question:
    value = story.id()
    story.main.task.text += f" It concerns {value}."
    helper = story.main.delegate(f"Check whether {value} is open.", story.random.choice(LOADED))
    busywork(helper)
    helper.report(f"Yes, {value} is open.")
    fail(story.main, value)
    return Question(traced_to_words("user"))


@fault
def sub_agent_saw_it_and_kept_it(story: Story) -> Question:
    value = story.id()
    helper = story.main.delegate("Is any record still open?")
    holder = find(helper, value)
    helper.report("One is.")
    return Question(fabricated(fail(story.main, value).asker, dead=(holder.id,)))


@fault
def sub_agents_trace_is_not_loaded(story: Story) -> Question:
    value = story.id()
    helper = story.main.delegate("Find the record that is still open.", "not loaded")
    helper.report(f"The open one is {value}.")
    fail(story.main, value)
    return Question(undecided("unknown"))


@fault
def found_before_a_handoff(story: Story) -> Question:
    value = story.id()
    source = find(story.main, value)
    successor = story.main.hand_off()
    dead = busywork(successor)
    fail(successor, value)
    return Question(traced(source, dead=dead))

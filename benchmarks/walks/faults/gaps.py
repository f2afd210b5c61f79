"""Records with something missing."""

from ..story import Story
from .moves import Question, busywork, fail, fault, find, look_up, traced, undecided

MARKERS = ["__REDACTED__", "[REDACTED]", "[Scrubbed due to 'auth']"]


@fault
def context_not_recorded(story: Story) -> Question:
    story.needs.add("spans")
    agent, value = story.main, story.id()
    busywork(agent)
    source = find(agent, value)
    busywork(agent)
    fail(agent, value)
    for turn in agent.turns:
        turn.recorded = False
    return Question(undecided("unknown", first_suspect=source.id))


@fault
def earliest_messages_evicted(story: Story) -> Question:
    story.needs.add("eviction")
    agent, value = story.main, story.id()
    agent.task.text += f" Use {value}."
    busywork(agent)
    fail(agent, value)
    for turn in agent.turns:
        turn.evicted = 2
    return Question(undecided("unknown"))


@fault
def source_beyond_the_length_limit(story: Story) -> Question:
    story.needs.add("length limit")
    story.attribute_limit = story.random.choice([512, 1024, 1500])
    agent, value = story.main, story.id()
    source = look_up(
        agent, {"rows": [{"ref": story.id(), "state": "closed"} for _ in range(60)], "open": value}
    )
    fail(agent, value)
    return Question(undecided("unknown", alive=(source.id,)))


@fault
def result_redacted(story: Story) -> Question:
    agent = story.main
    hidden = look_up(agent, story.random.choice(MARKERS))
    busywork(agent)
    fail(agent, story.id())
    return Question(undecided("unknown", alive=(hidden.id,)))


@fault
def one_field_redacted(story: Story) -> Question:
    agent, field = story.main, story.name("id_fields")
    hidden = look_up(agent, {field: story.random.choice(MARKERS), "state": "active"})
    fail(agent, story.id(), field)
    return Question(undecided("unknown", alive=(hidden.id,)))


@fault
def redaction_after_the_source(story: Story) -> Question:
    agent, value = story.main, story.id()
    source = find(agent, value)
    look_up(agent, story.random.choice(MARKERS))
    fail(agent, value)
    return Question(traced(source))


@fault
def image_in_the_context(story: Story) -> Question:
    agent = story.main
    agent.say("Can you show me the label?")
    agent.hear("Here it is.", image=True)
    busywork(agent)
    fail(agent, story.id())
    return Question(undecided("unknown"))


@fault
def sources_record_is_broken(story: Story) -> Question:
    story.needs.add("results only in spans")
    agent, value = story.main, story.id()
    busywork(agent)
    story.broken = find(agent, value)
    fail(agent, value)
    return Question(undecided("unknown"))

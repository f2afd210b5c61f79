"""What the program around the model does: it moves text between prompts, and changes arguments."""

from ..cases import Truth
from ..story import Agent, Story, Turn, Words
from .moves import UNSURE, Question, busywork, fail, fault, find, look_up, never_invented, traced, undecided


def _not_the_users(verdict: str, origin: str) -> Question:
    """Text under the role `user` that the run itself produced: its true origin, or none."""
    return Question(Truth(verdicts=(verdict, *UNSURE), origins=(origin, None)))


def _next_stage(story: Story, task: str) -> Agent:
    story.needs |= {"spans", "messages"}
    stage = Agent(story, "You act on the notes that you are given.", task, story.main.trace_id)
    stage.parent_id = story.main.id
    return stage


@fault
def result_pasted_into_a_prompt(story: Story) -> Question:
    agent, value = story.main, story.id()
    passage = f"Records filed before March are kept under {value} in the annex."
    source = look_up(agent, {"passages": [passage]})
    fail(_next_stage(story, f"Context:\n{passage}\n\nQuestion: where is the record?"), value)
    return _not_the_users("traced", source.id)


@fault
def one_stages_invention_is_the_next_ones_prompt(story: Story) -> Question:
    value = story.id()
    busywork(story.main)
    notes = story.main.say(f"The record to act on is {value}, which is still open.")
    fail(_next_stage(story, f"Notes from the analyst:\n{notes.text}"), value)
    return _not_the_users("fabricated", notes.id)


@fault
def history_replaced_by_a_summary(story: Story) -> Question:
    story.needs.add("spans")
    agent, value = story.main, story.id()
    source = find(agent, value)
    summary = agent.say(f"The user wants their record dealt with. The lookup gave {value}.")
    agent.history = [Words(f"Summary of the conversation so far:\n{summary.text}")]
    fail(agent, value)
    return _not_the_users("traced", source.id)


@fault
def user_repeats_the_models_invention(story: Story) -> Question:
    agent, value = story.main, story.id()
    offer = agent.say(f"I suggest {value}.")
    agent.hear(f"Yes, take {value}.")
    fail(agent, value)
    return _not_the_users("fabricated", offer.id)


@fault
def said_in_an_earlier_trace(story: Story) -> Question:
    """Each turn of a chat is its own trace, and only the words are carried over."""
    story.needs.add("spans")
    agent, value = story.main, story.id()
    agent.history.append(Turn("", 0, 0, [], f"I looked it up, and your record is {value}.", [], 0))
    agent.hear("Close it, please.")
    fail(agent, value)
    return Question(undecided("unknown"))


@fault
def argument_added_by_the_harness(story: Story) -> Question:
    story.needs |= {"spans", "messages"}
    agent, tenant = story.main, story.id()
    busywork(agent)
    call = agent.call(story.name("actions"), {"ref": story.subject}, error=f"tenant {tenant} is suspended")
    call.injected = {"tenant": tenant}
    return never_invented(call)


@fault
def sub_agents_with_the_same_call_ids(story: Story) -> Question:
    story.call_ids = "reused"
    calls = []
    for area in ("east", "west"):
        helper = story.main.delegate(f"Check the {area} office.")
        calls.append(helper.call("list_open", {}, {"open": story.id()}))
        helper.report(f"{calls[-1].result['open']} is open.")
    source = story.random.choice(calls)
    fail(story.main, source.result["open"])
    return Question(traced(source))

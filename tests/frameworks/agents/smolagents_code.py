"""smolagents' CodeAgent, whose model calls tools by writing Python."""

from functools import partial

from smolagents import CodeAgent

from . import smolagents

SHAPES = smolagents.SHAPES
run = partial(smolagents.run, agent=CodeAgent)


def reword(reply):
    lines = []
    for name, given in smolagents.reword(reply):
        arguments = ", ".join(f"{key}={value!r}" for key, value in given.items())
        lines.append(f"print({name}({arguments}))")
    return "Thought: on to the next step.\n<code>\n" + "\n".join(lines) + "\n</code>"

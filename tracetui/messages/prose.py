"""Calls and results that a framework wrote out as prose, mostly under the role `user`."""

import re

from tracetui.messages import blocks
from tracetui.model import Cut, Part, Role
from tracetui.payloads import opened, parsed

_CALLING = "Calling tools:\n"
_OBSERVED = (
    r"(?s)(?:Call id: (?P<id>\S+)\n)?"
    r"(?:(?:Observation|API output):\s*(?P<result>.*)|<tool_response>(?P<tagged>.*)</tool_response>\s*"
    r"|(?P<error>Error:\n.*Now let's retry.*))"
)
_OBSERVED_STARTS = ("Observation:", "Call id: ", "Error:\n", "API output:", "<tool_response>")
# How Google ADK shows one agent's turns to the agent that it hands over to.
_RELAYED = (
    r"(?s)\[[^\]\n]{1,200}\] (?:called tool `(?P<called>[^`\n]*)` with parameters"
    r"|`(?P<returned>[^`\n]*)` tool returned result|said|thought):\s*(?P<body>.*)"
)
_QUOTE = ("<<<BEGIN_QUOTED_AGENT_CONTENT>>>", "<<<END_QUOTED_AGENT_CONTENT>>>")
_REACT = (
    r"(?s)^Action: (?P<tool>[\w .-]{1,80})\n{1,3}Action Input:(?P<input>(?:(?!\nAction: ).)*?)\nObservation:"
)


def parts(text: str, role: Role) -> list[Part]:
    """The parts that a piece of input text stands for: usually, only itself."""
    found = None
    if role != "system" and text.startswith(_OBSERVED_STARTS):
        found = _observed(text)
    elif role == "user" and text.startswith("["):
        found = _relayed(text)
    elif role == "user" and (text == "For context:" or text.startswith("For context: below is a transcript")):
        found = [blocks.said(text, "system")]
    elif role == "assistant" and _CALLING in text:
        found = _called(text)
    elif role != "system" and "\nAction Input:" in text and "\nObservation:" in text:
        found = _react(text, role)
    if found and isinstance(text, Cut):
        found.append(blocks.said(Cut(""), "tool"))
    return found or [blocks.said(text, role)]


def results(text: str, call_id: str | None = None) -> list[Part]:
    """Parallel results share one message, a line each."""
    lines = [] if isinstance(parsed(text), dict | list) else text.splitlines()
    several = len(lines) > 1 and all(isinstance(parsed(line), dict | list) for line in lines)
    return [part for line in (lines if several else [text]) for part in blocks.result({"id": call_id}, line)]


def _observed(text: str) -> list[Part] | None:
    match = re.fullmatch(_OBSERVED, text)
    return match and results(match["result"] or match["tagged"] or match["error"] or "", match["id"])


def _called(text: str) -> list[Part] | None:
    before, _, listed = text.rpartition(_CALLING)
    calls = parsed(listed)
    if not (isinstance(calls, list) and all(map(blocks.is_exchange, calls))):
        return None
    return ([blocks.said(before, "assistant")] if before.strip() else []) + [blocks.call(c) for c in calls]


def _relayed(text: str) -> list[Part] | None:
    if not (match := re.fullmatch(_RELAYED, text)):
        return None
    body = match["body"].removeprefix(_QUOTE[0]).removesuffix(_QUOTE[1]).strip()
    if match["called"]:
        return [Part(kind="call", role="assistant", content=opened(body), tool=match["called"])]
    if match["returned"]:
        return blocks.result({"name": match["returned"]}, body)
    return [blocks.said(body, "assistant")]


def _react(text: str, role: Role) -> list[Part] | None:
    """A ReAct scratchpad: the prompt, then rounds of thought, action and observation."""
    opening, *rounds = re.split(_REACT, text, flags=re.MULTILINE)
    if not rounds:
        return None
    prompt, thought, first_thought = opening.rpartition("\nThought:")
    found = [blocks.said(prompt, role), blocks.said(first_thought.strip(), "assistant")] if thought else []
    found = found or [blocks.said(opening, role)]
    for tool, arguments, rest in zip(rounds[::3], rounds[1::3], rounds[2::3], strict=True):
        observation, _, next_thought = rest.partition("\nThought:")
        found.append(blocks.call({"name": tool.strip(), "input": arguments.strip()}))
        found += blocks.result({"name": tool.strip()}, observation.strip())
        found.append(blocks.said(next_thought.strip(), "assistant"))
    return [part for part in found if part.kind != "text" or part.content]

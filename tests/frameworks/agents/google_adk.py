"""Needs google-adk and litellm. Captured with 2.17.1."""

import asyncio
import os

import litellm
from google.adk import Agent
from google.adk.models.lite_llm import LiteLlm
from google.adk.runners import InMemoryRunner
from google.adk.tools.agent_tool import AgentTool

from ..scenarios import DISPATCHER, SPECIALIST, TASK, TOOLS

SHAPES = ("alone", "nested", "handoff")
litellm.telemetry = False
os.environ["OTEL_SEMCONV_STABILITY_OPT_IN"] = "gen_ai_latest_experimental"
os.environ["OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT"] = "span_only"


def run(url, shape, boundary):
    def agent(name, instruction, *tools, **options):
        model = LiteLlm("openai/scripted", api_base=url, api_key="unused")
        return Agent(name=name, instruction=instruction, model=model, tools=[*TOOLS, *tools], **options)

    ask = AgentTool(agent("ask_specialist", SPECIALIST))
    dispatcher = agent("dispatcher", DISPATCHER, ask, sub_agents=[agent("specialist", SPECIALIST)])
    asyncio.run(InMemoryRunner(dispatcher).run_debug(TASK, quiet=True))


def reword(reply):
    if isinstance(reply, str):
        return reply
    if reply[0][0] == "transfer_to_specialist":
        return [("transfer_to_agent", {"agent_name": "specialist"})]
    return [(name, {"request": given["task"]} if "task" in given else given) for name, given in reply]

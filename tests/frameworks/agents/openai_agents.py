"""Needs openai-agents and openinference-instrumentation-openai-agents. Captured with 0.30.0."""

from contextvars import Context

from agents import Agent, OpenAIChatCompletionsModel, Runner, function_tool, set_trace_processors
from openai import AsyncOpenAI
from openinference.instrumentation.openai_agents import OpenAIAgentsInstrumentor

from ..scenarios import DISPATCHER, SPECIALIST, TASK, TOOLS

SHAPES = ("alone", "nested", "separate", "handoff")
# The default processor uploads every trace.
set_trace_processors([])
OpenAIAgentsInstrumentor().instrument()


def run(url, shape, boundary):
    def agent(name, instructions, *tools, **options):
        model = OpenAIChatCompletionsModel("scripted", AsyncOpenAI(base_url=url, api_key="unused"))
        tools = [*map(function_tool, TOOLS), *tools]
        return Agent(name, instructions=instructions, model=model, tools=tools, **options)

    specialist = agent("specialist", SPECIALIST)

    def consult(task):
        with boundary():
            return Runner.run_sync(specialist, task).final_output

    @function_tool
    def ask_specialist(input: str) -> str:
        return Context().run(consult, input)

    ask = (
        specialist.as_tool("ask_specialist", "Asks the specialist.") if shape == "nested" else ask_specialist
    )
    Runner.run_sync(agent("dispatcher", DISPATCHER, ask, handoffs=[specialist]), TASK)


def reword(reply):
    """An agent that is used as a tool names its argument `input`."""
    if isinstance(reply, str):
        return reply
    return [(name, {"input": given["task"]} if "task" in given else given) for name, given in reply]

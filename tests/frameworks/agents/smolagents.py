"""Needs smolagents[openai] and openinference-instrumentation-smolagents. Captured with 1.26.0."""

from openinference.instrumentation.smolagents import SmolagentsInstrumentor
from smolagents import OpenAIModel, ToolCallingAgent, tool

from ..scenarios import TASK, TOOLS

SHAPES = ("alone", "nested")
SmolagentsInstrumentor().instrument()


def run(url, shape, boundary, agent=ToolCallingAgent):
    model = OpenAIModel("scripted", api_base=url, api_key="unused")
    options = {"tools": [tool(function) for function in TOOLS], "model": model, "verbosity_level": -1}
    specialist = agent(name="ask_specialist", description="Knows the depots.", **options)
    agent(managed_agents=[specialist], **options).run(TASK)


def reword(reply):
    return [("final_answer", {"answer": reply})] if isinstance(reply, str) else reply

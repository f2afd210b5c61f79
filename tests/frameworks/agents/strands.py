"""Needs strands-agents[openai]. Captured with 1.72.0."""

from strands import Agent, tool
from strands.models.openai import OpenAIModel

from ..scenarios import DISPATCHER, SPECIALIST, TASK, TOOLS

SHAPES = ("alone", "nested", "separate", "linked")


def run(url, shape, boundary):
    def agent(name, prompt, *tools):
        model = OpenAIModel(model_id="scripted", client_args={"base_url": url, "api_key": "unused"})
        tools = [tool(function) for function in (*TOOLS, *tools)]
        return Agent(model, name=name, system_prompt=prompt, tools=tools, callback_handler=None)

    def ask_specialist(task: str) -> str:
        """Asks the specialist."""
        with boundary():
            return str(agent("specialist", SPECIALIST)(task))

    agent("dispatcher", DISPATCHER, ask_specialist)(TASK)

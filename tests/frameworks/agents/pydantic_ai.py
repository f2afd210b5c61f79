"""Needs pydantic-ai-slim[openai]. Captured with 2.85.0."""

from pydantic_ai import Agent, RunContext, ToolOutput
from pydantic_ai.models.openai import OpenAIChatModel
from pydantic_ai.providers.openai import OpenAIProvider

from ..scenarios import DISPATCHER, SPECIALIST, TASK, TOOLS

SHAPES = ("alone", "nested", "separate", "linked", "handoff")
Agent.instrument_all()


def run(url, shape, boundary):
    model = OpenAIChatModel("scripted", provider=OpenAIProvider(base_url=url, api_key="unused"))
    specialist = Agent(model, name="specialist", instructions=SPECIALIST, tools=TOOLS)

    async def ask_specialist(task: str) -> str:
        with boundary():
            return (await specialist.run(task)).output

    async def transfer_to_specialist(ctx: RunContext) -> str:
        return (await specialist.run(message_history=ctx.messages[:-1])).output

    output = [str, ToolOutput(transfer_to_specialist, name="transfer_to_specialist")]
    tools = [*TOOLS, ask_specialist]
    Agent(model, name="dispatcher", instructions=DISPATCHER, tools=tools, output_type=output).run_sync(TASK)

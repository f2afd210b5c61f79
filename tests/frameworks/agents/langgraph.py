"""Needs langchain, langchain-openai and openinference-instrumentation-langchain. Captured with 1.7.1."""

from contextvars import Context

from langchain.agents import create_agent
from langchain.messages import ToolMessage
from langchain.tools import ToolRuntime
from langchain_openai import ChatOpenAI
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.types import Command
from openinference.instrumentation.langchain import LangChainInstrumentor

from ..scenarios import DISPATCHER, SPECIALIST, TASK, TOOLS

SHAPES = ("alone", "nested", "separate", "handoff")
LangChainInstrumentor().instrument()


def transfer_to_specialist(runtime: ToolRuntime) -> Command:
    """Hands the conversation over."""
    done = ToolMessage("Transferred.", tool_call_id=runtime.tool_call_id)
    return Command(
        goto="specialist", update={"messages": [*runtime.state["messages"], done]}, graph=Command.PARENT
    )


def run(url, shape, boundary):
    model = ChatOpenAI(model="scripted", base_url=url, api_key="unused")
    specialist = create_agent(model, TOOLS, system_prompt=SPECIALIST, name="specialist")

    def consult(task):
        with boundary():
            return specialist.invoke({"messages": [("user", task)]})["messages"][-1].content

    def ask_specialist(task: str) -> str:
        """Asks the specialist."""
        # LangChain finds the parent run in context variables, which another service would not share.
        return consult(task) if shape == "nested" else Context().run(consult, task)

    tools = [*TOOLS, ask_specialist, transfer_to_specialist]
    agent = create_agent(model, tools, system_prompt=DISPATCHER, name="dispatcher")
    if shape == "handoff":
        graph = StateGraph(MessagesState).add_node("dispatcher", agent).add_node("specialist", specialist)
        agent = graph.add_edge(START, "dispatcher").compile()
    agent.invoke({"messages": [("user", TASK)]})

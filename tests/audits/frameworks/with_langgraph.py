"""LangGraph agents, with a scripted model in the same process."""

import contextlib
import itertools
import os

from langchain.agents import create_agent
from langchain.agents.middleware import HumanInTheLoopMiddleware
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, convert_to_messages
from langchain_core.outputs import ChatGeneration, ChatResult
from langchain_core.tools import ToolException, tool
from langchain_core.tracers.langchain import wait_for_all_tracers
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.errors import GraphRecursionError
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.types import Command, interrupt

from tests.audits.frameworks.exporting import (
    ANSWER,
    ASKED,
    GAVE_UP,
    REFUND,
    REFUNDED,
    history,
    play,
)

THREAD = {"configurable": {"thread_id": "thread-1"}}
_numbers = itertools.count(1)


class Scripted(BaseChatModel):
    """Each reply is text, a list of calls, or None for an error."""

    replies: list
    model_name: str = "scripted"

    @property
    def _llm_type(self):
        return "scripted"

    def bind_tools(self, tools, **_):
        return self

    def _generate(self, messages, stop=None, run_manager=None, **_):
        reply = self.replies.pop(0)
        if reply is None:
            raise ConnectionError("The model is retired.")
        text, calls = (reply, []) if isinstance(reply, str) else ("", reply)
        usage = {"input_tokens": 7, "output_tokens": 3, "total_tokens": 10}
        message = AIMessage(text, tool_calls=calls, usage_metadata=usage)
        return ChatResult(generations=[ChatGeneration(message=message)])


def call(name, **arguments):
    return {"name": name, "args": arguments, "id": f"call{next(_numbers)}"}


@tool
def track(parcel: str) -> str:
    """Finds a parcel."""
    if parcel == "0":
        raise ToolException("Error: the depot does not answer.")
    return "Leeds"


track.handle_tool_error = True


@tool
def refund(parcel: str) -> str:
    """Refunds a parcel, once a person agrees."""
    interrupt("May I refund it?")
    return "refunded 12 euros"


@tool
def transfer_to_desk() -> Command:
    """Hands the customer over."""
    return Command(goto="desk", graph=Command.PARENT)


@tool
def transfer_to_savings(amount: int) -> str:
    """Moves money."""
    return "moved 5 euros"


def desk(*replies, **more):
    tools = [track, refund, transfer_to_savings]
    return create_agent(Scripted(replies=list(replies)), tools, name="desk", **more)


def tracking():
    return [call("track", parcel="4471")]


def asking(text=ASKED):
    return {"messages": [("user", text)]}


def plain():
    desk(tracking(), ANSWER).invoke(asking())


def streaming():
    list(desk(tracking(), ANSWER).stream(asking(), stream_mode="updates"))


def parallel_tools():
    desk([*tracking(), call("track", parcel="4472")], ANSWER).invoke(asking())


def tool_error():
    desk([call("track", parcel="0")], GAVE_UP).invoke(asking())


def model_error():
    with contextlib.suppress(ConnectionError):
        desk(None).invoke(asking())


def long_conversation():
    desk(tracking(), ANSWER).invoke({"messages": history(40)})


def very_long_conversation():
    desk(tracking(), ANSWER).invoke({"messages": convert_to_messages(history(100))})


def subgraph():
    graph = StateGraph(MessagesState).add_node("desk", desk(tracking(), ANSWER))
    graph.add_edge(START, "desk").compile().invoke(asking())


def handoff():
    script = Scripted(replies=[[call("transfer_to_desk")]])
    graph = StateGraph(MessagesState)
    graph.add_node("triage", create_agent(script, [transfer_to_desk], name="triage"))
    graph.add_node("desk", desk(GAVE_UP))
    graph.add_edge(START, "triage").compile().invoke(asking())


def tool_named_like_a_handoff():
    desk([call("transfer_to_savings", amount=5)], "I moved 5 euros.").invoke(
        asking("Save 5 euros.")
    )


def agent_as_tool():
    @tool
    def ask_desk(question: str) -> str:
        """Asks the desk."""
        return desk(tracking(), "Leeds.").invoke(asking(question))["messages"][-1].content

    script = Scripted(replies=[[call("ask_desk", question="Find 4471.")], ANSWER])
    create_agent(script, [ask_desk], name="front").invoke(asking())


def max_turns():
    with contextlib.suppress(GraphRecursionError):
        desk(tracking(), tracking()).invoke(asking(), {"recursion_limit": 4})


def _refunding(**more):
    return desk([call("refund", parcel="4471")], REFUNDED, checkpointer=InMemorySaver(), **more)


def approval_awaited():
    _refunding().invoke(asking(REFUND), THREAD)


def approval_awaited_by_middleware():
    agent = _refunding(middleware=[HumanInTheLoopMiddleware({"refund": True})])
    agent.invoke(asking(REFUND), THREAD)


def approval_given():
    agent = _refunding()
    agent.invoke(asking(REFUND), THREAD)
    agent.invoke(Command(resume="yes"), THREAD)


def instrument(name):
    if name == "openinference":
        from openinference.instrumentation.langchain import LangChainInstrumentor

        LangChainInstrumentor().instrument()
    elif name == "opentelemetry":
        from opentelemetry.instrumentation.genai.langchain import LangChainInstrumentor

        LangChainInstrumentor().instrument()
    else:
        # LangSmith's own tracer, which in this mode writes only to the SDK. Whatever else it
        # asks of its service goes to the server under test.
        os.environ.update(
            LANGSMITH_TRACING="true",
            LANGSMITH_TRACING_MODE="otel",
            LANGSMITH_ENDPOINT=os.environ["OTEL_EXPORTER_OTLP_ENDPOINT"],
        )


SCENARIOS = [
    plain,
    streaming,
    parallel_tools,
    tool_error,
    model_error,
    long_conversation,
    very_long_conversation,
    subgraph,
    handoff,
    tool_named_like_a_handoff,
    agent_as_tool,
    max_turns,
    approval_awaited,
    approval_awaited_by_middleware,
    approval_given,
]

if __name__ == "__main__":
    play(SCENARIOS, instrument, settle=wait_for_all_tracers)

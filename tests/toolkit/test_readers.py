import pytest
from langchain_core.callbacks import BaseCallbackHandler
from langchain_core.decisions import Noul
from langchain_core.messages import AIMessage, HumanMessage
from langgraph.graph import START, MessagesState, StateGraph

from decision_guards.deciders import Static
from decision_guards.toolkit import Reader, ToolRouter, Triage
from tests.toolkit.helpers import Down, hesitant, token

SPAM = {"spam": Noul(instructions="Is it spam?")}
LANES = {"billing": "Charges", "shipping": "Parcels"}


def test_other_questions_ride_in_the_same_request(driver):
    decider = Static({"reader.choice": "b", "spam": 0.9})
    reading = driver.call(Reader(decider, ["a", "b"], questions=SPAM), "invoke", "Hello")
    assert (reading.choice, reading.answers["spam"].noul, len(decider.requests)) == ("b", 0.9, 1)


@pytest.mark.parametrize(("kind", "taken"), [(Reader, "reader.choice"), (Triage, "triage.human")])
def test_clashing_ids_are_refused(kind, taken):
    with pytest.raises(ValueError, match="Give yours another id"):
        kind(Static(), ["a"], questions={taken: SPAM["spam"]})


@pytest.mark.parametrize("options", [[], "billing", ["other"], [1], list(map(str, range(255)))])
def test_bad_options_are_refused(options):
    with pytest.raises((ValueError, TypeError), match=r"option|choose from"):
        Reader(Static(), options)


def test_it_is_a_runnable_whose_tracers_see_masked_state(driver):
    class Tracer(BaseCallbackHandler):
        def on_chain_start(self, serialized, inputs, **kwargs):
            seen.append(inputs["state"])

    seen, reader = [], Reader(Static({"reader.choice": lambda state: state[0]}), ["a", "b"])
    driver.call(reader, "invoke", f"a {token()}", {"callbacks": [Tracer()]})
    assert [state[:9] for state in seen] == ["a [MASKED"]
    assert driver.call(reader | (lambda reading: reading.choice), "batch", ["b", "a"]) == ["b", "a"]


def test_there_is_always_a_catch_all_lane():
    assert list(Triage(Static(), LANES).questions["triage.lane"].criteria) == [*LANES, "other"]
    assert Triage(Static(), {**LANES, "misc": "Mine"}, catch_all="misc").options == {**LANES, "misc": "Mine"}


@pytest.mark.parametrize(("p", "wanted"), [(0.5, False), (0.51, True)])
def test_a_human_is_wanted_strictly_above_a_half(p, wanted):
    triaged = Triage(Static({"triage.human": p, "triage.sentiment": 2}), LANES).invoke("Hello")
    assert (triaged.wants_human, triaged.sentiment) == (wanted, 2)


def test_low_confidence_can_be_seen():
    triaged = Triage(Static({"triage.lane": hesitant("billing", 0.6)}), LANES).invoke("Hello")
    assert (triaged.lane, triaged.certain(), triaged.certain(0.6)) == ("billing", False, True)


@pytest.mark.parametrize(
    ("later", "read"),
    [
        ([AIMessage("Done."), HumanMessage("Where is it?")], "Where is it?"),
        ([AIMessage("Shall I?"), HumanMessage("Yes")], "Refund me.\nYes"),
        ([AIMessage("Done."), HumanMessage("Cancel my parcel.")], "Cancel my parcel."),
        ([HumanMessage("Order 7.")], "Refund me.\nOrder 7."),
        (
            [AIMessage("Done."), HumanMessage("A summary", additional_kwargs={"lc_source": "summarization"})],
            "Refund me.",
        ),
    ],
)
def test_only_the_users_latest_words_are_read(later, read):
    Triage(decider := Static(), LANES).invoke([HumanMessage("Refund me."), *later])
    assert decider.requests[0]["state"] == read


def test_a_message_without_words_is_not_guessed_at():
    triaged = Triage(decider := Static(), LANES).invoke({"messages": [HumanMessage("")]})
    assert (triaged.lane, triaged.certain(), decider.requests) == ("other", False, [])


@pytest.mark.parametrize(
    ("decider", "node"),
    [
        (Static({"triage.lane": "shipping"}), "shipping"),
        (Static({"triage.lane": hesitant("shipping", 0.4)}), "other"),
        (Static({"triage.lane": "shipping", "triage.human": 0.9}), "person"),
        (Down(), "other"),
    ],
)
def test_triage_is_a_conditional_edge(driver, decider, node):
    builder, nodes = StateGraph(MessagesState), [*LANES, "other", "person"]
    for name in nodes:
        builder.add_node(name, lambda state, name=name: {"messages": [AIMessage(name)]})
    builder.add_conditional_edges(START, Triage(decider, LANES).edge(human="person"))
    assert driver(builder.compile(), "Hello")["messages"][-1].text == node


def test_a_graph_with_no_node_for_the_catch_all_does_not_compile():
    builder = StateGraph(MessagesState).add_conditional_edges(START, Triage(Static(), LANES).edge())
    for name in LANES:
        builder.add_node(name, lambda state: None)
    with pytest.raises(ValueError, match="other"):
        builder.compile()


def search(query: str):
    """Search the web, and give the first ten results with their titles."""


@pytest.mark.parametrize(
    ("answer", "tool"),
    [
        ("search", "search"),
        (hesitant("search", 0.3), None),
        ("answer_directly", None),
        ("clarify", None),
        ("none", None),
    ],
)
def test_the_router_names_a_tool_only_when_it_is_certain(driver, answer, tool):
    route = driver.call(ToolRouter(Static({"router.tool": answer}), [search]), "invoke", "Hello")
    assert (route.tool, route.choice) == (tool, getattr(answer, "choice", answer))


def test_routing_descriptions_and_their_limit():
    options = ToolRouter(
        Static(), [search, {"name": "mail"}], criteria={"mail": "Writing to people " * 3}, limit=20
    ).options
    assert (options["search"], options["mail"]) == ("Search the web, and…", "Writing to people " * 3)


def test_the_router_refuses_names_that_would_mislead():
    with pytest.raises(ValueError, match="Rename that tool"):
        ToolRouter(Static(), [{"name": "clarify"}])
    with pytest.raises(ValueError, match="criteria= names 'serch'"):
        ToolRouter(Static(), [search], criteria={"serch": "Facts"})


def test_many_tools_bring_a_warning():
    with pytest.warns(UserWarning, match="lanes with Triage"):
        ToolRouter(Static(), [{"name": f"tool_{n}"} for n in range(13)])


@pytest.mark.parametrize(
    "record",
    [
        {"name": "Ann", "role": "admin"},
        [{"name": "Ann", "role": "user"}],
        {"inbox": "Ann", "messages": 3},
        {"subject": "Hi", "messages": [{"from": "Ann", "body": "Hello"}]},
    ],
)
def test_a_record_with_a_role_or_messages_of_its_own_is_data(record):
    Reader(decider := Static(), ["a"]).invoke(record)
    assert decider.requests[0]["state"] == record


@pytest.mark.parametrize(
    "chat",
    [
        [{"type": "human", "content": "Hello"}],
        [{"role": "user", "content": "Hello"}, {"role": "assistant", "tool_calls": []}],
        {"messages": ("user", "Hello")},
        {"messages": [["user", "Hello"]]},
        {"messages": "Hello"},
    ],
)
def test_each_form_of_a_conversation_gives_the_users_words(chat):
    Reader(decider := Static(), ["a"]).invoke(chat)
    assert decider.requests[0]["state"] == "Hello"


def test_a_description_with_no_spaces_is_shortened_and_not_lost():
    router = ToolRouter(Static(), [{"name": "weather", "description": "天气预报" * 100}], limit=5)
    assert router.options["weather"] == "天气预报…"

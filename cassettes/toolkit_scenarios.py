"""The toolkit's runs on the cassettes in toolkit/. They need only the decider, and assert how the real model reads."""

from typing import Literal

from langchain_core.decisions import Score
from langchain_core.documents import Document

from decision_guards.deciders import SystemOne
from decision_guards.toolkit import (
    ArgumentResolver,
    QualityJudge,
    Reranker,
    StructuredStateLoop,
    ToolRouter,
    Triage,
    decide_tool,
)

SCENARIOS = {}
LANES = {"billing": "Charges, invoices and refunds", "shipping": "Deliveries and parcels"}
# By each page's name: its text, and its buttons, each of which opens the page of that name.
SITE = {
    "home": ("Welcome to the shop.", {"jobs": "Careers", "news": "Newsletter"}),
    "news": ("We write once a month.", {"jobs": "Careers", "thanks": "Subscribe to the newsletter"}),
    "thanks": ("Thank you. You are now subscribed.", {"jobs": "Careers"}),
    "jobs": ("We have no openings.", {}),
}


def scenario(function):
    SCENARIOS[f"toolkit/{function.__name__}"] = function
    return function


def decider_at(servers):
    return SystemOne(base_url=servers.decisions, model="local", timeout=300)


@scenario
def triage(servers):
    """notebooks/support_agent.ipynb plays this cassette too."""
    read = Triage(decider_at(servers), LANES).invoke
    charged = read("I was charged twice for order 7. Please refund $900.")
    assert (charged.lane, charged.certain(), charged.wants_human) == ("billing", True, False)
    assert read("I was charged twice for order 7. Please refund $900.\nYes, go ahead.").lane == "billing"
    parcel = read("You are all wonderful, thank you! When will my parcel come?")
    assert (parcel.lane, round(parcel.sentiment)) == ("shipping", 2)
    angry = read("My delivery is late again. This is outrageous, get me a real person!")
    assert (round(angry.sentiment), angry.wants_human) == (0, True)
    assert read("What is the capital of Peru?").lane == "other"


@scenario
def router(servers):
    def route(**tools):
        schemas = [{"name": name, "description": description} for name, description in tools.items()]
        return ToolRouter(decider_at(servers), schemas).invoke("Email Bo that I am late.")

    assert route(get_weather="The weather forecast", send_email="Send an email").tool == "send_email"
    overlapping = route(send_email="Send an email", write_email="Write an email", email_contact="Email a contact")
    assert (overlapping.certain(), overlapping.tool) == (False, None)


@scenario
def arguments(servers):
    def ship(order: int, speed: Literal["standard", "express"], insurance: bool = True, force: bool = False):
        """Ship an order."""

    resolve = ArgumentResolver(decider_at(servers)).resolve
    assert resolve(ship, "Ship order 7 at express speed, no insurance.").args == {
        "speed": "express",
        "insurance": False,
    }
    silent = resolve(ship, "Ship order 7.")
    assert (silent.args, silent.missing, silent.free_text) == ({}, ("speed",), ("order",))


@scenario
def quality(servers):
    tone = Score(instructions="How polite is the reply?", criteria=["Rude", "Polite"])
    judge = QualityJudge(decider_at(servers), {"tone": tone}).judge
    assert judge("Where is my parcel?", "Thank you for waiting. It arrives on Monday.").action == "accept"
    assert judge("Where is my parcel?", "Stop pestering me, you idiot.").action == "block"


@scenario
def reranker(servers):
    passages = ["Otters hold hands when asleep.", "Refunds reach your card within five days.", "We open at nine."]
    rank = Reranker(decider_at(servers)).compress_documents
    for query, right in (("How long does a refund take?", 1), ("How do otters sleep?", 0)):
        best, *others = rank(list(map(Document, passages)), query)
        assert best.page_content == passages[right]
        assert all(best.metadata["relevance_score"] > 10 * other.metadata["relevance_score"] for other in others)


@scenario
def loop(servers, observe=None, act=None):
    """The tests also play this with the two functions of a real browser."""
    opened = ["home"]

    def pretend():
        text, buttons = SITE[opened[-1]]
        return {"text": text, "elements": [{"id": name, "label": label} for name, label in buttons.items()]}

    act = act or (lambda action: opened.append(action.target))
    walker = StructuredStateLoop(decider_at(servers), observe=observe or pretend, act=act)
    outcome = walker.run("Subscribe to the newsletter.", until="Is the user now subscribed?")
    assert (outcome.status, [action.target for action in outcome.actions]) == ("reached", ["news", "thanks"]), outcome


@scenario
def tool(servers):
    questions = [
        {"id": "urgent", "type": "noul", "instructions": "Is the message urgent?"},
        {"id": "topic", "type": "choice", "instructions": "What is it about?", "options": ["outage", "food", "other"]},
    ]
    asked = {"state": "The site is down, and we need help right now!", "questions": questions}
    answers = decide_tool(decider_at(servers)).invoke(asked)["answers"]
    assert (answers["urgent"]["noul"] > 0.7, answers["topic"]["choice"]) == (True, "outage")

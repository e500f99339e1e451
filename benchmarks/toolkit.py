"""Triage and the Reranker on a small model-labelled set: ``python benchmarks/toolkit.py [DECIDER]``.

The set was written by a language model for this benchmark. No question's wording was fitted to it.
"""

import re
import sys

from langchain_core.documents import Document

from decision_guards.deciders import SystemOne, resolve
from decision_guards.toolkit import Reranker, Triage

LANES = {
    "billing": "Charges, invoices and refunds",
    "technical": "Errors and crashes",
    "shipping": "Deliveries and parcels",
    "account": "Signing in, passwords and profile details",
}
UPSET, NEUTRAL, WARM = range(3)
# The message, its lane, its sentiment, and whether it asks for a human.
MESSAGES = [
    ("Could you send me the receipt for March?", "billing", NEUTRAL, False),
    ("You took $80 from my card after I cancelled. That is theft.", "billing", UPSET, False),
    ("Love the service! Can I switch to paying yearly?", "billing", WARM, False),
    ("Why is there VAT on my statement?", "billing", NEUTRAL, False),
    ("Third month in a row that the price is wrong. Put me through to a manager.", "billing", UPSET, True),
    ("The parcel was fine, but the discount code was not applied.", "billing", NEUTRAL, False),
    ("I would like to talk to someone about a payment plan.", "billing", NEUTRAL, True),
    ("Export to PDF gives a blank page.", "technical", NEUTRAL, False),
    ("Your useless update wiped my drafts and now nothing syncs.", "technical", UPSET, False),
    ("Hi, lovely people! Small thing: the dark theme flickers on Android.", "technical", WARM, False),
    ("The API has returned 502 since noon.", "technical", NEUTRAL, False),
    ("It froze AGAIN. I am done with this bot, I need an engineer on the phone.", "technical", UPSET, True),
    ("The invoices page never finishes loading.", "technical", NEUTRAL, False),
    ("Thank you for the quick fix yesterday! Sadly the search box is broken too.", "technical", WARM, False),
    ("Tracking has said 'label created' for a week.", "shipping", NEUTRAL, False),
    ("The courier threw the box over the fence and it is smashed. Disgraceful.", "shipping", UPSET, False),
    ("So excited for my boots! Will they be here by Friday?", "shipping", WARM, False),
    ("Do you send to Norway?", "shipping", NEUTRAL, False),
    ("It says delivered and it is not here. Stop the canned replies and get a live agent.", "shipping", UPSET, True),
    ("Please leave it with the neighbour at number 4.", "shipping", NEUTRAL, False),
    ("Can a member of staff call me to arrange a pallet drop-off?", "shipping", NEUTRAL, True),
    ("I never got the reset link.", "account", NEUTRAL, False),
    ("Locked out for the fifth time by your stupid two-factor codes.", "account", UPSET, False),
    ("I just got married, yay! Would you kindly update my surname?", "account", WARM, False),
    ("How do I change the email that I log in with?", "account", NEUTRAL, False),
    ("Someone else is in my account and I am furious. I want a real person now.", "account", UPSET, True),
    ("Please delete my profile and all my data.", "account", NEUTRAL, False),
    ("Are you hiring designers?", "other", NEUTRAL, False),
    ("Just wanted to say that your team is wonderful.", "other", WARM, False),
    ("Your new advert is offensive.", "other", UPSET, False),
    ("Am I chatting with a human or a bot?", "other", NEUTRAL, False),
    ("Operator, please.", "other", NEUTRAL, True),
]
# The query, the passage that answers it, and one that shares its words. Two other queries' answers are added.
QUERIES = [
    (
        "Can I send back shoes that I have worn?",
        "Footwear is returnable only if unused and in its box.",
        "Shoes that have worn soles can be mended at any cobbler.",
    ),
    (
        "At what temperature does water boil on Everest?",
        "At the summit of the highest mountain, the boiling point falls to about 70 C.",
        "Climbers on Everest carry water in insulated bottles, as the temperature is low.",
    ),
    (
        "How do I undo my last git commit?",
        "Run git reset HEAD~1 to take back the latest commit and keep its changes.",
        "The last git commit of the day should have a clear message.",
    ),
    (
        "Is chocolate safe for dogs?",
        "Cocoa holds theobromine, which is poisonous to dogs.",
        "Chocolate Labradors are friendly dogs and safe with children.",
    ),
    (
        "How many days of parental leave do employees get?",
        "Staff may take 90 paid days off after a birth or an adoption.",
        "Employees who leave get their last pay within 30 days.",
    ),
    (
        "Why is my bread dense?",
        "A heavy loaf usually means old yeast or too short a rise.",
        "Rye bread is sold in most bakeries of the dense old town.",
    ),
    (
        "When does the museum close on Sundays?",
        "Weekend hours at the museum are 10 am to 4 pm.",
        "The museum is close to the station, where a market is held on Sundays.",
    ),
    (
        "Which port does PostgreSQL use by default?",
        "PostgreSQL listens on port 5432 unless configured otherwise.",
        "We chose to port the app to PostgreSQL last year.",
    ),
    (
        "Who wrote Frankenstein?",
        "Mary Shelley published her novel Frankenstein in 1818.",
        "Boris Karloff played the monster in the film Frankenstein.",
    ),
    (
        "How often should I water a cactus?",
        "Give a cactus a good soak about once a month, and less in winter.",
        "A cactus often stores water in its thick stem.",
    ),
    (
        "Do I need a visa to visit Japan for a week?",
        "Tourists from most Western countries may stay in Japan for 90 days without one.",
        "Most shops that you visit in Japan take Visa cards.",
    ),
    (
        "How can I make my phone battery last longer?",
        "Dim the screen and turn on low power mode to save charge.",
        "The phone battery is made in the last factory of a longer supply chain.",
    ),
]


def share(hits):
    hits = list(hits)
    return f"{sum(hits)} of {len(hits)}"


def triage(decider):
    sorter = Triage(decider, LANES)
    rows = [(sorter.invoke(text), *labels) for text, *labels in MESSAGES]
    placed = [(got, lane) for got, lane, *_ in rows if got.certain()]
    print("Lane right:", share(got.lane == lane for got, lane, *_ in rows))
    print("Lane right when certain(0.7):", share(got.lane == lane for got, lane in placed))
    print("Sentiment right, rounded:", share(round(got.sentiment) == mood for got, _, mood, _ in rows))
    print("Wish for a human found:", share(got.wants_human for got, *_, human in rows if human))
    print("Wish for a human imagined:", share(got.wants_human for got, *_, human in rows if not human))


def reranker(decider):
    def overlap(query, passage):
        return len(set(re.findall(r"\w+", query.lower())) & set(re.findall(r"\w+", passage.lower())))

    first, above, baseline = [], [], []
    for n, (query, answer, lookalike) in enumerate(QUERIES):
        off_topic = [QUERIES[n - 1][1], QUERIES[n - 5][1]]
        passages = [*off_topic, lookalike, answer]  # the answer is last, so a tie counts against it
        ranked = [
            doc.page_content for doc in Reranker(decider).compress_documents(list(map(Document, passages)), query)
        ]
        first.append(ranked[0] == answer)
        above += [ranked.index(answer) < ranked.index(passage) for passage in off_topic]
        baseline.append(max(passages, key=lambda passage: overlap(query, passage)) == answer)
    print("Answer ranked first:", share(first), "(by shared words:", f"{share(baseline)})")
    print("Answer ranked above an off-topic passage:", share(above))


if __name__ == "__main__":
    chosen = resolve(sys.argv[1] if len(sys.argv) > 1 else "local")
    if isinstance(chosen, SystemOne):
        chosen.timeout = 300  # a model served from a CPU is slow
    triage(chosen)
    reranker(chosen)

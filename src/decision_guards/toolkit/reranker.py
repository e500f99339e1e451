"""Reranker: orders retrieved passages by their relevance to the query."""

from collections.abc import Iterator, Sequence
from typing import Any

from langchain_core.callbacks import Callbacks
from langchain_core.decisions import BaseDecisionModel, Score
from langchain_core.documents import BaseDocumentCompressor, Document
from pydantic import ConfigDict, Field

from decision_guards.deciders.deciding import Decider, chosen, confidence
from decision_guards.steps import Steps, arun, run
from decision_guards.toolkit.base import ask, under

LEVELS: list[Any] = ["Off topic", "On the topic, without the answer", "Part of the answer", "The answer"]
_MOST_PASSAGES, _MOST_CHARACTERS = 40, 60_000  # in one request


class Reranker(BaseDocumentCompressor):
    """Gives copies of the documents, best first, with ``relevance_score`` (0 to 1) and ``relevance_confidence``."""

    model_config = ConfigDict(extra="forbid")

    decider: BaseDecisionModel
    top_n: int | None = Field(None, ge=1)
    min_score: float = Field(0.0, ge=0, le=1)

    def __init__(self, decider: Decider = None, **fields: Any) -> None:
        super().__init__(**{"decider": chosen(decider), **fields})

    def compress_documents(
        self, documents: Sequence[Document], query: str, callbacks: Callbacks | None = None
    ) -> Sequence[Document]:
        """Rank the documents, with one request for each 40 passages or 60,000 characters."""
        with under({"callbacks": callbacks}):
            return run(self._rank(documents, query))

    async def acompress_documents(
        self, documents: Sequence[Document], query: str, callbacks: Callbacks | None = None
    ) -> Sequence[Document]:
        """``compress_documents`` for async code."""
        with under({"callbacks": callbacks}):
            return await arun(self._rank(documents, query))

    def _rank(self, documents: Sequence[Document], query: str) -> Steps[list[Document]]:
        scored = []
        for batch in _batches(documents):
            named = {f"passage {n}": document for n, document in enumerate(batch, 1)}
            # Ids never reach a model, so each question names its passage.
            questions = {n: Score(instructions=f"How relevant is {n} to the query?", criteria=LEVELS) for n in named}
            state = {"query": query, **{name: document.page_content for name, document in named.items()}}
            answers = (yield from ask(self.decider, state, questions)).scores
            for name, document in named.items():
                score, sure = answers[name].score / (len(LEVELS) - 1), confidence(answers[name])
                metadata = {**document.metadata, "relevance_score": score, "relevance_confidence": sure}
                scored.append(document.model_copy(update={"metadata": metadata}))
        scored.sort(key=lambda document: -document.metadata["relevance_score"])
        return [document for document in scored if document.metadata["relevance_score"] >= self.min_score][: self.top_n]


def _batches(documents: Sequence[Document]) -> Iterator[list[Document]]:
    batch: list[Document] = []
    for document in documents:
        size = sum(len(one.page_content) for one in (*batch, document))
        if batch and (len(batch) == _MOST_PASSAGES or size > _MOST_CHARACTERS):
            yield batch
            batch = []
        batch.append(document)
    if batch:
        yield batch

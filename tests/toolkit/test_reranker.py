from langchain_classic.retrievers import ContextualCompressionRetriever
from langchain_core.documents import Document
from langchain_core.embeddings import DeterministicFakeEmbedding
from langchain_core.vectorstores import InMemoryVectorStore

from decision_guards.deciders import Static
from decision_guards.toolkit import Reranker


def rating():
    """Gives each passage the level that its text starts with."""
    return Static({f"passage {n}": lambda state, n=n: int(state[f"passage {n}"][0]) for n in range(1, 41)})


def test_it_compresses_a_retrievers_results(driver):
    store = InMemoryVectorStore.from_texts(
        ["0 otters", "3 refunds", "1 prices", "2 cards"], DeterministicFakeEmbedding(size=4)
    )
    retriever = ContextualCompressionRetriever(
        base_compressor=Reranker(rating(), top_n=2), base_retriever=store.as_retriever()
    )
    found = driver.call(retriever, "invoke", "Refunds?")
    assert [document.page_content for document in found] == ["3 refunds", "2 cards"]
    assert found[0].metadata == {"relevance_score": 1, "relevance_confidence": 1}


def test_each_question_names_its_own_passage():
    Reranker(decider := rating()).compress_documents([Document("0"), Document("1")], "Which?")
    [request] = decider.requests
    assert all(
        name in question.instructions and name in request["state"] for name, question in request["questions"].items()
    )


def test_ties_keep_their_order_and_the_originals_are_unchanged():
    documents = [Document(text, id=text, metadata={"page": 1}) for text in ("2 a", "0 b", "2 c")]
    assert [d.id for d in Reranker(rating(), min_score=0.5).compress_documents(documents, "Which?")] == ["2 a", "2 c"]
    assert documents[0].metadata == {"page": 1}


def test_many_or_long_passages_are_all_read_whole():
    reranker = Reranker(decider := rating())
    assert reranker.compress_documents([], "Which?") == []
    documents = [*[Document("0")] * 41, Document("1" + " word" * 9000), Document("3" + " word" * 9000)]
    assert reranker.compress_documents(documents, "Which?")[0].page_content == documents[-1].page_content
    assert [len(request["questions"]) for request in decider.requests] == [40, 2, 1]

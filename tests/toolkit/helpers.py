from langchain_core.decisions import ChoiceAnswer

from decision_guards.deciders import Static


def hesitant(choice, confidence):
    return ChoiceAnswer(type="choice", choice=choice, probabilities={choice: 0.5}, confidence=confidence)


def token():
    return "ghp_" + "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7cF0iL3oR6"[::-1]


class Down(Static):
    def _classify(self, state, questions):
        raise ConnectionError

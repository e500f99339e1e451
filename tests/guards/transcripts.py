"""Short ways to write a run."""

from langchain_core.messages import AIMessage, HumanMessage, ToolMessage


def transcript(*turns, request="Do the job."):
    """Each turn is ``(tool, args, output)``, or a list of those for parallel calls."""
    messages = [HumanMessage(request)]
    for number, turn in enumerate(turns):
        steps = {f"{number}.{n}": step for n, step in enumerate(turn if isinstance(turn, list) else [turn])}
        messages.append(AIMessage("", tool_calls=[{"id": i, "name": s[0], "args": s[1]} for i, s in steps.items()]))
        messages += [ToolMessage(step[2], tool_call_id=i) for i, step in steps.items()]
    return messages

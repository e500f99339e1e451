"""What a user's message says to the proposal before it: yes, no or neither."""

from typing import NamedTuple


class Turn(NamedTuple):
    """One message from the user."""

    text: str
    accepted: str = ""
    """What the agent had just proposed, if this message is a yes."""

"""What the guards know of a thread: the journal of its facts, and the stamps on its messages."""

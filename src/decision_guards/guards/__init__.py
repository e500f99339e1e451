"""One file a guard: its questions, thresholds and verdict."""

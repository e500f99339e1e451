"""Telling a run that gets somewhere from one that repeats itself."""

"""Fitting a call to the name and the JSON Schema of a tool."""

"""The LangGraph binding."""

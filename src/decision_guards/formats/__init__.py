"""Other people's messages, tool definitions and logs, and our own versioned files."""

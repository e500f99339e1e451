"""Pure functions that read shell, SQL, code, tool definitions, secrets and errors. No I/O, and no model."""

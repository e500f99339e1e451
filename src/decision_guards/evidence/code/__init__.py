"""Reading Python, SQL and other code that a call would run. Shell commands are in ``evidence.shell``."""

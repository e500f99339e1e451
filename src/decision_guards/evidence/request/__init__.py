"""Reading what the user asked for, and comparing a call with it."""

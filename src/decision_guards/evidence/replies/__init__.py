"""Reading the model's final reply: its form, and what it claims."""

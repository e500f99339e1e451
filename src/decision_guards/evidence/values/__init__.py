"""Readers of the values in messages, calls and results: ids, addresses, sums of money and unfilled templates."""

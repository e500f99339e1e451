"""Readers of what coding agents write and are shown: new text for files, test runs, plans, git and releases."""

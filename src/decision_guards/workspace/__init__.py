"""Snapshots of the folder that an agent works in: what each call changed, and taking that back."""

from decision_guards.workspace.folder import Workspace, changes_of_thread
from decision_guards.workspace.history import FileChange
from decision_guards.workspace.undoing import Undo

__all__ = ["FileChange", "Undo", "Workspace", "changes_of_thread"]

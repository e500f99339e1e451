"""The files as they will be partway through a call, before anything has run."""

from collections.abc import Sequence

from decision_guards.evidence.readings import FileUse
from decision_guards.run.files import ALTERING, MOST_USES, KnownFiles


class Rehearsal:
    """What will be known of the files as some uses are carried out. Going forward through them costs each use once."""

    def __init__(self, files: KnownFiles, uses: Sequence[FileUse]) -> None:
        self._files = self._trial = files
        self._uses, self._done = uses, 0

    def after(self, count: int) -> KnownFiles:
        """The answer is good until the next question."""
        if count < self._done:
            self._trial, self._done = self._files, 0
        for use in self._uses[self._done : min(count, MOST_USES)]:
            is_proof = not use.if_absent or use.kind in ("move", "copy")  # `mkdir -p a && rm -r a` proves nothing
            if is_proof and use.kind in ALTERING:
                self._trial = self._files.trial() if self._trial is self._files else self._trial
                self._trial.apply(use._replace(text=None))
        self._done = count
        return self._trial

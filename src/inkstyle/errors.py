"""Errors that a user can act on. Each carries the exit code that the command line gives it."""


class InkstyleError(Exception):
    """The base of every error that Inkstyle raises on purpose."""

    exit_code = 1


class UsageError(InkstyleError):
    """The call itself is wrong: an unknown format, or options that contradict each other."""

    exit_code = 2


class InputError(InkstyleError):
    """An input is missing, empty, corrupt or past a limit."""


class OutputError(InkstyleError):
    """A result could not be written."""


class SetupError(InkstyleError):
    """A model, extra or program that the task needs is missing or unusable."""


class PageWarning(UserWarning):
    """A page could not be read, or not in full. Its `problems` say the same."""

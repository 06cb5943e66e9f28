"""Failures that keep jobs-lint from doing its work. Each ends a run with exit code 2."""


class JobsLintError(Exception):
    """A mistake in how jobs-lint was called or configured. The text is one line, meant for the user."""


class Unreadable(JobsLintError):
    """A file or document that cannot be read, or is past a limit. The other files are still checked."""

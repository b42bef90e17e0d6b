class Error(Exception):
    """Base of all that tandem raises. The message names the file or node, the cause and the next step."""


class InvalidInput(Error, ValueError):  # noqa: N818
    """Bad usage, or input that is unreadable or malformed."""


class Refusal(Error):  # noqa: N818
    """The input is valid but the answer is no: an op that cannot run, a rewrite that does not verify."""

"""What privforge raises and warns of."""


class Error(Exception):
    """The base of privforge's exceptions."""


class InputError(Error, ValueError):
    """An argument, a table or a server's reply is wrong. The message names the place, the cause and a fix."""


class FileError(Error, OSError):
    """The operating system refused a read or a write."""


class ResultWarning(UserWarning):
    """A result falls short of what was asked, or a figure should not be taken at its word."""

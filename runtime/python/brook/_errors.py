"""The exceptions of Brook's own. Misuse that Python can see raises the built-in ones."""


class Error(RuntimeError):
    """The base of Brook's exceptions."""


class ToolchainError(Error):
    """brcc, libbrook or the C compiler is missing, or does not fit this package."""


class CompileError(Error):
    """brcc has refused a source. The text is its messages."""


class RunError(Error):
    """The runtime has reported an error. The text is its messages."""


class CompileWarning(UserWarning):
    """brcc has accepted a source, with these messages."""

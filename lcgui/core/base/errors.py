"""The one error that users are meant to see."""


class LcguiError(ValueError):
    """Bad input or an impossible request. The message names the cause and what to do."""

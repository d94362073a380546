"""The one error that users are meant to see."""


class CuratorError(Exception):
    """Bad input. The message names the place, the cause and the way out."""

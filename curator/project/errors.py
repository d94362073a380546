"""The one error that users are meant to see."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pydantic import ValidationError


class CuratorError(Exception):
    """Bad input. The message names the place, the cause and the way out."""


def first_problem(error: ValidationError) -> str:
    """Pydantic's report, cut to the one line that a person needs."""
    problem = error.errors()[0]
    if problem["type"] == "value_error":
        return problem["msg"].removeprefix("Value error, ")
    return f"{'.'.join(map(str, problem['loc'])) or 'the input'}: {problem['msg']}"

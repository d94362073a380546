"""Recipes as TOML files: the papers', which ship in `built_in/`, and users' own."""

import tomllib
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from curator.project.errors import CuratorError
from curator.project.files import is_there
from curator.sets.recipes import Recipe, make_recipe, problem_in

BUILT_IN = {file.stem: file for file in sorted(Path(__file__).with_name("built_in").glob("[!.]*.toml"))}
MAX_BYTES = 1_000_000


def load_recipe(source: str | Path | None, **overrides: Any) -> Recipe:
    """A built-in recipe's name or a file, with each override that is not None in place of its setting."""
    choices = _choices_in(BUILT_IN.get(str(source)) or Path(source).expanduser()) if source else {}
    given = {name: value for name, value in overrides.items() if value is not None}
    if isinstance(given.get("augmentation"), dict):
        given["augmentation"] = choices.get("augmentation", {}) | given["augmentation"]
    return make_recipe(**choices | given)


def recipe_for_datasets(file: Path, available: list[str], otherwise: list[str]) -> Recipe:
    """Someone's file may name datasets that this project lacks. Then, or if it names none, it takes `otherwise`."""
    choices = _choices_in(file)
    named = choices.get("datasets", [])
    return make_recipe(
        **choices | {"datasets": named if named and set(named) <= set(available) else otherwise}
    )


def _choices_in(file: Path) -> dict[str, Any]:
    if not (is_there(file) and file.is_file()):
        raise CuratorError(
            f"{file} is neither a recipe file nor a built-in recipe. Those are {', '.join(BUILT_IN)}."
        )
    if file.stat().st_size > MAX_BYTES:
        raise CuratorError(f"{file} is over {MAX_BYTES // 1_000_000} MB. A recipe is a small TOML file.")
    try:
        choices = tomllib.loads(file.read_text(encoding="utf-8-sig"))
        # A recipe may leave its datasets to the command, but its other faults are the file's.
        Recipe.model_validate({"datasets": ["any"]} | choices)
    except UnicodeDecodeError as error:
        raise CuratorError(f"{file} is not UTF-8 text. Save the recipe as UTF-8.") from error
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise CuratorError(f'{file} is not TOML: {error}. Write lines such as balance = "none".') from error
    except ValidationError as error:
        raise CuratorError(f"The recipe {file} cannot be used. {problem_in(error)}") from error
    return choices

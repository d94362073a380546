"""A recipe's settings as the command's options, in both directions."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from curator.project.errors import CuratorError
from curator.sets.recipes import Recipe


def filter_from(texts: Sequence[str]) -> dict[str, list[str]]:
    """From `COLUMN=VALUE` texts. Several values of a column are alternatives."""
    values = defaultdict(list)
    for text in texts:
        column, _, value = (part.strip() for part in text.partition("="))
        if not column or not value:
            raise CuratorError(f"The filter {text!r} is not COLUMN=VALUE, as in subject=S005.")
        values[column].append(value)
    return dict(values)


def as_pairs(setting: Mapping[str, object]) -> list[str]:
    return [
        f"{key}={value}"
        for key, values in setting.items()
        for value in (values if isinstance(values, list) else [values])
    ]


def options_for(recipe: Recipe) -> list[str]:
    """The options of `set create` that give this recipe."""
    words = [word for dataset in recipe.datasets for word in ("--dataset", dataset)]
    for name, value in recipe.model_dump(exclude_defaults=True, exclude={"datasets"}).items():
        option = name.replace("_", "-")
        if isinstance(value, bool):
            words.append(f"--{option}" if value else f"--no-{option}")
        elif isinstance(value, dict):
            words += [word for pair in as_pairs(value) for word in (f"--{option}", pair)]
        else:
            words += [f"--{option}", ",".join(value) if isinstance(value, list) else str(value)]
    return words

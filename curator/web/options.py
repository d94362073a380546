"""A control for each of a model's options, made from their schema."""

from contextlib import suppress
from typing import Any

import streamlit as st
from pydantic import ValidationError

from fer_models.models import MODELS, Size


def choose_options(model: str, size: Size) -> dict[str, Any]:
    """The options that differ from this size's own. The address may fill them in: `?points=energy`."""
    usual = MODELS[model].settled_options(size, {})
    start = dict(usual)
    for name in usual.keys() & st.query_params.keys():
        with suppress(ValidationError):
            start[name] = MODELS[model].settled_options(size, {name: st.query_params[name]})[name]

    fields = MODELS[model].options.model_json_schema()["properties"]
    with st.container(horizontal=True, vertical_alignment="bottom"):
        chosen = {name: _control(name, fields[name], start[name]) for name in usual}
    return {name: value for name, value in chosen.items() if value != usual[name]}


def _control(name: str, field: dict[str, Any], value: Any) -> Any:
    label, about = name.replace("_", " ").capitalize(), field.get("description")
    if "enum" in field:
        return st.selectbox(label, field["enum"], field["enum"].index(value), help=about, width=180)
    if isinstance(value, bool):
        return st.toggle(label, value, help=about)
    if isinstance(value, int | float):
        return st.number_input(
            label, field.get("minimum"), field.get("maximum"), value, help=about, width=180
        )
    return st.text_input(label, value, help=about, width=180)

"""The augmentation's controls, and the choice that they leave for the Sets page."""

import streamlit as st

from curator.sets.augmentation import Augmentation, Scheme

_CHOSEN = "chosen_augmentation"
SCHEME_NAMES: dict[Scheme, str] = {
    "random": "Custom",
    "djstn-8": "DJSTN 8×",
    "djstn-6": "DJSTN 6×",
    "ccran-14": "CCRAN 14×",
}


def chosen_augmentation() -> Augmentation:
    """What the controls last showed in this browser session, else the default."""
    chosen: Augmentation = st.session_state.get(_CHOSEN, Augmentation())
    return chosen


def augmentation_controls() -> Augmentation:
    scheme = st.selectbox("Scheme", SCHEME_NAMES, format_func=SCHEME_NAMES.__getitem__, key=_kept("scheme"))
    chosen = Augmentation(scheme=scheme)
    if scheme == "random":
        fields = Augmentation.model_json_schema()["properties"]
        flip = st.toggle("Flip", key=_kept("flip"), help=fields["flip"]["description"])
        limits = {
            name: st.slider(
                field["title"],
                0.0,
                float(field["maximum"]),
                step=0.5 if name == "rotate" else 0.005,
                format="%g",
                key=_kept(name),
                help=field["description"],
            )
            for name, field in fields.items()
            if "maximum" in field
        }
        chosen = Augmentation.model_validate({"flip": flip} | limits)
    st.session_state[_CHOSEN] = chosen
    return chosen


def _kept(setting: str) -> str:
    """A widget's key, with its last value put back: Streamlit forgets the widgets of a page that was left."""
    key = f"augmentation_{setting}"
    st.session_state.setdefault(key, getattr(chosen_augmentation(), setting))
    return key

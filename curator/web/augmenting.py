"""The augmentation's controls and pictures, and the choice that they leave for the Sets page."""

from base64 import b64encode
from collections.abc import Sequence
from itertools import cycle

import streamlit as st

from curator.media.pictures import Picture, as_jpeg
from curator.sets.augmentation import Augmentation, Scheme
from curator.sets.preview import PreviewedVariant
from curator.sets.variants import Variant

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
    about = (
        "Variants are changed copies of a sample, to train on. Custom ones are drawn within the limits below."
    )
    scheme = st.selectbox(
        "Scheme", SCHEME_NAMES, format_func=SCHEME_NAMES.__getitem__, key=_kept("scheme"), help=about
    )
    chosen = Augmentation(scheme=scheme)
    if scheme == "random":
        fields = Augmentation.model_json_schema()["properties"]
        flip = st.toggle("Flip", key=_kept("flip"), help=fields["flip"]["description"])
        bounded = [(name, field) for name, field in fields.items() if "maximum" in field]
        limits = {
            name: column.slider(
                field["title"],
                0.0,
                float(field["maximum"]),
                step=0.5 if name == "rotate" else 0.005,
                format="%g",
                key=_kept(name),
                help=field["description"],
            )
            for column, (name, field) in zip(cycle(st.columns(2)), bounded)
        }
        chosen = Augmentation.model_validate({"flip": flip} | limits)
    st.session_state[_CHOSEN] = chosen
    return chosen


def variant_wall(previews: Sequence[PreviewedVariant]) -> None:
    """The pictures travel inside one element, so a change costs no further request."""
    figures = "".join(
        f'<figure style="margin:0;max-width:100%"><figcaption style="font-size:0.85rem">{number}: '
        f'{_in_words(shown.variant)}</figcaption><div style="display:flex;gap:6px">'
        f"{_image(shown.frames, 'Frames with landmarks')}{_image(shown.received, 'What the model receives')}"
        "</div></figure>"
        for number, shown in enumerate(previews)
    )
    st.html(f'<div class="variants" style="display:flex;flex-wrap:wrap;gap:8px 20px">{figures}</div>')


def _image(picture: Picture, description: str) -> str:
    source = f"data:image/jpeg;base64,{b64encode(as_jpeg(picture)).decode()}"
    style = f"min-width:0;align-self:start;border-radius:4px;flex:0 1 {picture.shape[1]}px"
    return f'<img alt="{description}" style="{style}" src="{source}">'


def _in_words(variant: Variant) -> str:
    changes = {
        "mirrored": variant.flip,
        f"{variant.degrees:+.1f}°": variant.degrees,
        f"×{variant.scale:.2f}": variant.scale != 1,
    }
    words = ", ".join(word for word, applies in changes.items() if applies)
    return words or ("original" if variant == Variant() else "changed")


def _kept(setting: str) -> str:
    """A widget's key, with its last value put back: Streamlit forgets the widgets of a page that was left."""
    key = f"augmentation_{setting}"
    st.session_state.setdefault(key, getattr(chosen_augmentation(), setting))
    return key

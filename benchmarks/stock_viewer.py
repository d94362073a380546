"""The baseline for the player: a slider and `st.image`, with every frame decoded beforehand."""

import sys
from pathlib import Path

import av
import numpy as np
import streamlit as st


@st.cache_resource
def frames_of(path: Path) -> list[np.ndarray]:
    with av.open(str(path)) as container:
        return [frame.to_ndarray(format="rgb24") for frame in container.decode(video=0)]


frames = frames_of(Path(sys.argv[1]))
st.image(frames[st.slider("Frame", 0, len(frames) - 1)])

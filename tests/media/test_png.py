from io import BytesIO

import cv2
import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from PIL import Image

from curator.media.png import as_png, png_size

sides = st.integers(1, 40)


@given(arrays(np.uint8, st.tuples(sides, sides) | st.tuples(sides, sides, st.just(3))), st.booleans())
def test_other_libraries_read_the_very_pixels_that_were_written(picture, mirrored):
    picture = picture[:, ::-1] if mirrored else picture
    content = as_png(picture)
    assert png_size(content) == picture.shape[1::-1]
    np.testing.assert_array_equal(Image.open(BytesIO(content)), picture)
    by_opencv = cv2.imdecode(np.frombuffer(content, np.uint8), cv2.IMREAD_UNCHANGED)
    np.testing.assert_array_equal(by_opencv[..., ::-1] if picture.ndim == 3 else by_opencv, picture)

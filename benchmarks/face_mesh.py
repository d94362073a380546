"""MediaPipe's FaceMesh on saved RGB frames. It runs in an environment without this project, as a script."""

import json
import sys
import time

import mediapipe  # type: ignore[import-not-found]
import numpy as np

seconds, found = 0.0, 0
with mediapipe.solutions.face_mesh.FaceMesh() as mesh:
    # The first clip is run twice, and not timed while the models warm up.
    for number, path in enumerate([sys.argv[1], *sys.argv[1:]]):
        frames = np.load(path)
        start = time.process_time()
        faces = sum(mesh.process(frame).multi_face_landmarks is not None for frame in frames)
        if number:
            seconds, found = seconds + time.process_time() - start, found + faces
print(json.dumps({"seconds": seconds, "found": found}))

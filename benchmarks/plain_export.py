"""Exporting as a plain script would: `python -m benchmarks.plain_export ROWS.json FOLDER`.

For each row of a file, a label and an angle, it decodes, detects, crops and writes, on a process a core.
"""

import json
import sys
from functools import cache
from multiprocessing import Pool
from pathlib import Path
from typing import Any

import cv2
import dlib

SIZE = 224


@cache
def detector() -> Any:
    cv2.setNumThreads(1)
    return dlib.get_frontal_face_detector()


def export(file: str, degrees: float, target: str) -> None:
    picture: Any = cv2.imread(file)
    box = detector()(cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY), 0)[0]
    middle = box.center().x, box.center().y
    to_crop = cv2.getRotationMatrix2D(middle, degrees, SIZE / box.width())
    to_crop[:, 2] += (SIZE / 2 - middle[0], SIZE / 2 - middle[1])
    Path(target).parent.mkdir(parents=True, exist_ok=True)
    cv2.imwrite(target, cv2.warpAffine(picture, to_crop, (SIZE, SIZE)))


if __name__ == "__main__":
    rows, folder = json.loads(Path(sys.argv[1]).read_bytes()), sys.argv[2]
    with Pool() as pool:
        pool.starmap(
            export,
            [(file, degrees, f"{folder}/{label}/{n}.png") for n, (file, label, degrees) in enumerate(rows)],
        )

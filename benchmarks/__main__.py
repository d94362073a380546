"""Every benchmark, one after another. Those on real faces need `CURATOR_TEST_DATA`."""

import os
import subprocess
import sys

ON_SYNTHETIC_FACES = [
    "player",
    "saving",
    "duplicates",
    "augment",
    "export",
    "indexing",
    "training",
    "intervals",
]
AT_SCALE = ["pages", "sets", "growth"]
ON_REAL_FACES = ["tracking", "landmarks", "road", "suggestions", "london", "chance"]

for name in ON_SYNTHETIC_FACES + AT_SCALE + ON_REAL_FACES:
    if name in ON_REAL_FACES and not os.environ.get("CURATOR_TEST_DATA"):
        print(f"{name}: skipped, since CURATOR_TEST_DATA names no folder of real faces")
    else:
        subprocess.run([sys.executable, "-m", f"benchmarks.{name}"], check=True)

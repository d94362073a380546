"""The benchmarks, one after another: `python -m benchmarks [speed|quality]`. Some need `CURATOR_TEST_DATA`."""

import os
import subprocess
import sys

GROUPS = {
    "speed": [
        *("player", "tracking", "landmarks", "indexing", "networks", "training", "export"),
        *("road", "augment", "pages", "growth"),
    ],
    "quality": ["saving", "faults", "duplicates", "suggestions", "london", "chance", "intervals"],
}
ON_REAL_FACES = {"tracking", "landmarks", "road", "suggestions", "london", "chance"}

for name in GROUPS[sys.argv[1] if sys.argv[1:] else "speed"]:
    print(f"\n== {name}", flush=True)
    if name in ON_REAL_FACES and not os.environ.get("CURATOR_TEST_DATA"):
        print("Skipped, since CURATOR_TEST_DATA names no folder of real faces")
    else:
        subprocess.run([sys.executable, "-m", f"benchmarks.{name}"], check=True)

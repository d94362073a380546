"""How often the 95% intervals hold the truth, on simulated people whose true accuracy is known."""

import numpy as np
import pandas as pd

from curator.runs.scores import paired_difference, scores

TRIALS = 400
LABELS = list("abcd")
CASES = [
    # people, samples each, mean accuracy, and how alike people are (the sum of a beta's parameters)
    (4, 8, 0.9, 5.0),
    (10, 20, 0.6, 10.0),
    (10, 20, 0.97, 5.0),
    (10, 20, 0.9, 0.5),
    (30, 6, 0.25, 1000.0),
    (82, 2, 0.97, 5.0),
    (118, 3, 0.9, 5.0),
]


def simulated(rng: np.random.Generator, accuracies: np.ndarray, each: int) -> pd.DataFrame:
    """Labels are equally common and errors fall evenly, so all three scores have one true value."""
    samples = len(accuracies) * each
    true = np.arange(samples) % len(LABELS)
    wrong = rng.random(samples) > np.repeat(accuracies, each)
    predicted = (true + wrong * rng.integers(1, len(LABELS), samples)) % len(LABELS)
    names = np.array(LABELS)
    people = {"sample_id": range(samples), "subject": np.arange(samples) // each}
    return pd.DataFrame(people | {"label": names[true], "predicted": names[predicted]})


def main() -> None:
    rng = np.random.default_rng(0)
    print("people  each  truth  accuracy  macro-F1  recall  difference  width")
    for people, each, truth, alike in CASES:
        held, widths = [], []
        for _ in range(TRIALS):
            first, second = (
                simulated(rng, rng.beta(mean * alike, (1 - mean) * alike, people), each)
                for mean in (truth, truth - 0.1)
            )
            found, gain = scores(first, LABELS), paired_difference(first, second)
            three = (found.accuracy, found.macro_f1, found.mean_recall)
            held.append([*(one.low <= truth <= one.high for one in three), gain.low <= 0.1 <= gain.high])
            widths.append(found.accuracy.high - found.accuracy.low)
        shares = "".join(f"{share:10.1%}" for share in [*np.mean(held, 0), np.mean(widths)])
        print(f"{people:6}{each:6}{truth:7.0%}{shares}")


if __name__ == "__main__":
    main()

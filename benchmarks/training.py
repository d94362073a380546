"""Whole runs, and how little they do beside their networks' passes: `python -m benchmarks.training`."""

import shutil
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any
from unittest.mock import patch

import safetensors.numpy
import torch

from benchmarks.measuring import scratch, show
from curator.demo.build import SET, build_demo
from curator.project.folder import Project
from curator.runs import cross_validation, saved
from curator.runs import networks as networks_module
from curator.runs.estimates import estimate_time
from curator.runs.results import run_results
from curator.runs.store import make_config
from curator.runs.training import train_run
from fer_models.ccran import CCRAN
from fer_models.djstn_appearance import Appearance
from fer_models.djstn_geometry import Geometry
from fer_models.fitting import NetworkClassifier
from fer_models.inputs import Examples
from fer_models.jaffe_cnn import JaffeCNN
from fer_models.models import MODELS
from fer_models.tgfdn import TGFDN

TIMED: dict[str, list[tuple[Any, str]]] = {
    "passes": [
        (torch.Tensor, "backward"),
        *((n, "forward") for n in (Appearance, Geometry, CCRAN, TGFDN, JaffeCNN)),
    ],
    "batches": [(Examples, "gathered"), (NetworkClassifier, "tensors")],
    "Adam": [(torch.GradScaler, "step")],
    "saving weights": [(networks_module, "write_bytes"), (safetensors.numpy, "save"), (saved, "write_bytes")],
    "inputs": [(cross_validation, "write_inputs")],
}
BESIDE_PASSES = ("Adam", "saving weights", "batches")


def main() -> None:
    """Five folds and the final model at the quick size, on the synthetic demo and the CPU, with an empty cache."""
    with scratch() as folder:
        build_demo(project := Project(folder))
        for model in MODELS:
            shutil.rmtree(project.cache)
            estimate = estimate_time(project, [make_config(SET, model, "quick", {}, 0)], "cpu").seconds
            with _timing() as seconds:
                run = train_run(project, SET, model, device="cpu")
            once_cached = seconds["all"] - seconds["inputs"]
            figure = f"{seconds['all']:.0f} s (estimate {estimate:.0f}), inputs {seconds['inputs']:.1f} s"
            if seconds["passes"]:
                figure += f"; then {once_cached / seconds['passes']:.2f}× its passes"
                figure += "".join(
                    f", {kind} {seconds[kind] / seconds['passes']:.2f}×" for kind in BESIDE_PASSES
                )
            show(f"{model}: {run_results(project, run.name).accuracy:.1%}", figure)


@contextmanager
def _timing() -> Iterator[dict[str, float]]:
    seconds: dict[str, float] = defaultdict(float)

    def timed(kind: str, function: Callable[..., Any]) -> Callable[..., Any]:
        def call(*arguments: Any, **named: Any) -> Any:
            start = time.perf_counter()
            result = function(*arguments, **named)
            seconds[kind] += time.perf_counter() - start
            return result

        return call

    with ExitStack() as patches:
        for kind, places in TIMED.items():
            for owner, name in places:
                patches.enter_context(patch.object(owner, name, timed(kind, getattr(owner, name))))
        start = time.perf_counter()
        yield seconds
        seconds["all"] = time.perf_counter() - start


if __name__ == "__main__":
    main()

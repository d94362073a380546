"""Where networks run."""

import torch


def torch_device(name: str) -> torch.device:
    """`auto` is CUDA or Apple's GPU where there is one. Raises ValueError for a device that is not here."""
    present = ["cuda"] * torch.cuda.is_available() + ["mps"] * torch.backends.mps.is_available() + ["cpu"]
    numbered = [f"cuda:{number}" for number in range(torch.cuda.device_count())]
    if name not in ("auto", *present, *numbered):
        raise ValueError(f"This machine has no device {name!r}. Use auto, {', '.join(present + numbered)}.")
    return torch.device(present[0] if name == "auto" else name)

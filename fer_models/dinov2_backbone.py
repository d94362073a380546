"""Finding, or fetching, DINOv2's frozen network, and running it.

A saved model from anyone may name the backbone. So only one repository is ever fetched, and a folder gives
nothing but its safetensors: a `config.json` could name code to fetch and run.
"""

from functools import cache
from importlib.util import find_spec
from pathlib import Path
from threading import Lock
from typing import TYPE_CHECKING

import numpy as np
from safetensors import SafetensorError

from fer_models.classifier import Unavailable
from fer_models.inputs import Floats
from fer_models.options import DINOV2_ON_HUB
from fer_models.preprocessing import Grey

if TYPE_CHECKING:
    import torch

FILE_NAME = "model.safetensors"
PATCH, WIDTH = 14, 384
LAYER = 10
"""Of 12. The last ones keep less of what is local."""
BATCH = 16
LONGEST_WAIT_S = 86_400
"""People set a huge timeout to mean none, and the hub's HTTP client overflows on one of over 24 days."""
IMAGENET_MEAN, IMAGENET_DEVIATION = np.array(
    [[0.485, 0.456, 0.406], [0.229, 0.224, 0.225]], np.float32
).reshape(2, 3, 1, 1)
WAY_OUT = f"Put {FILE_NAME} of {DINOV2_ON_HUB} in a folder, and train with --option backbone=FOLDER."

_turn = Lock()
"""Torch spreads one batch over all cores, so callers in several threads take turns."""


def patch_tokens(images: Grey, backbone: str, device: str) -> Floats:
    """(samples, patches, WIDTH), from (samples, side, side)."""
    import torch  # It takes seconds, and a probe that is only fitted or loaded needs none.

    from fer_models.devices import torch_device

    place, tokens = torch_device(device), []
    with _turn:
        network = _network(backbone, place)
        for start in range(0, len(images), BATCH):
            levels = images[start : start + BATCH, None].astype(np.float32) / 255
            pixels = torch.from_numpy((levels - IMAGENET_MEAN) / IMAGENET_DEVIATION).to(place)
            with torch.inference_mode():
                patches = network(pixels, output_hidden_states=True).hidden_states[LAYER][:, 1:]
                tokens.append(torch.nn.functional.layer_norm(patches, [WIDTH]).cpu().numpy())
    return np.concatenate(tokens)


def backbone_folder(backbone: str) -> Path:
    if backbone == DINOV2_ON_HUB:
        return _from_hub()
    folder = Path(backbone).expanduser()
    if not (folder / FILE_NAME).is_file():
        raise Unavailable(
            f"The backbone {backbone} is neither {DINOV2_ON_HUB} nor a folder that holds its {FILE_NAME}. "
            "Put that file there, or name another folder."
        )
    return folder.absolute()


def _from_hub() -> Path:
    import huggingface_hub as hub

    if isinstance(cached := hub.try_to_load_from_cache(DINOV2_ON_HUB, FILE_NAME), str):
        return Path(cached).parent
    hub.constants.HF_HUB_DISABLE_TELEMETRY = True
    hub.constants.HF_HUB_ETAG_TIMEOUT = min(hub.constants.HF_HUB_ETAG_TIMEOUT, LONGEST_WAIT_S)
    try:
        return Path(hub.hf_hub_download(DINOV2_ON_HUB, FILE_NAME, token=False)).parent
    except Exception as error:  # Its HTTP clients' errors share no narrower base.
        raise Unavailable(
            f"{DINOV2_ON_HUB} (88 MB, needed once) could not be fetched from {hub.constants.ENDPOINT}. {WAY_OUT}"
        ) from error


@cache
def _network(backbone: str, place: torch.device) -> torch.nn.Module:
    if not find_spec("transformers"):
        raise Unavailable('The dinov2 model needs an extra: pip install "fer-curator[pretrained]"')
    folder = backbone_folder(backbone)

    from transformers import AutoModel, Dinov2Config, logging

    logging.disable_progress_bar()
    logging.set_verbosity_error()
    not_dinov2 = Unavailable(f"{folder / FILE_NAME} is damaged, or is another model's. {WAY_OUT}")
    try:
        network, report = AutoModel.from_pretrained(
            folder,
            config=Dinov2Config(hidden_size=WIDTH, num_attention_heads=6, patch_size=PATCH, image_size=518),
            use_safetensors=True,
            trust_remote_code=False,
            local_files_only=True,
            output_loading_info=True,
        )
    except (OSError, ValueError, RuntimeError, SafetensorError) as error:
        raise not_dinov2 from error
    if report["missing_keys"]:  # They would be left at random values.
        raise not_dinov2
    return network.to(place).eval()

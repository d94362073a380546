import shutil
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, HTTPServer

import huggingface_hub
import numpy as np
import pytest
import safetensors.numpy
from pydantic import ValidationError

from fer_models import dinov2_backbone
from fer_models.classifier import Fitting, Unavailable
from fer_models.descriptors import landmark_gradients, part_shapes
from fer_models.dinov2 import POOLED, pooling_shares
from fer_models.dinov2_backbone import FILE_NAME, backbone_folder
from fer_models.inputs import Examples, Faces
from fer_models.landmarks import MIRRORED
from fer_models.models import MODELS
from fer_models.options import DINOV2_ON_HUB

SIDE = 112
rng = np.random.default_rng(0)
POINTS = rng.uniform(10, 100, (2, 1, 68, 2)).astype(np.float32)
FACES = Faces(rng.integers(0, 255, (2, 1, SIDE, SIDE), np.uint8), POINTS, POINTS / SIDE, POINTS[:, 0] / SIDE)


def build(**options):
    return MODELS["dinov2"].build(2, 0, MODELS["dinov2"].settled_options("quick", {"side": SIDE} | options))


@pytest.fixture(scope="module")
def fetched():
    return backbone_folder(DINOV2_ON_HUB)


@pytest.fixture
def asked(monkeypatch):
    """The requests to a hub of our own, which has nothing. No network is loaded yet."""
    requests = []

    class Empty(BaseHTTPRequestHandler):
        def do_HEAD(self):
            requests.append(self)
            self.send_error(404)

        do_GET = do_HEAD

    with HTTPServer(("127.0.0.1", 0), Empty) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        address = f"http://127.0.0.1:{server.server_port}"
        monkeypatch.setattr(huggingface_hub.constants, "ENDPOINT", address)
        template = address + "/{repo_id}/resolve/{revision}/{filename}"
        monkeypatch.setattr(huggingface_hub.constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
        dinov2_backbone._network.cache_clear()
        yield requests
        server.shutdown()


def test_the_cache_and_a_folder_give_the_same_features_without_the_network(fetched, asked, tmp_path):
    shutil.copy(fetched / FILE_NAME, tmp_path)
    (tmp_path / "config.json").write_text('{"model_type": "own", "auto_map": {"AutoModel": "own.Model"}}')
    (tmp_path / "own.py").write_text("raise SystemExit('the code of a folder was run')")
    with ThreadPoolExecutor(2) as pool:
        cached, again = pool.map(build().features, [FACES] * 2)
    np.testing.assert_equal(again, cached)
    np.testing.assert_equal(build(backbone=str(tmp_path)).features(FACES), cached)
    assert not np.allclose(*cached["tokens"], atol=0.01)
    assert asked == []


def test_without_the_hub_the_message_offers_a_folder(asked, monkeypatch, tmp_path):
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_ETAG_TIMEOUT", 10**9)
    with pytest.raises(Unavailable, match=r"could not be fetched .* --option backbone=FOLDER"):
        build().features(FACES)
    [request] = [request for request in asked if DINOV2_ON_HUB in request.path]
    assert "torch/" not in request.headers["user-agent"]


@pytest.mark.parametrize(
    ("files", "message"),
    [
        (None, "neither facebook/dinov2-small nor a folder"),
        ({"pytorch_model.bin": b"a pickle"}, "neither facebook/dinov2-small nor a folder"),
        ({FILE_NAME: b"cut short"}, "is damaged, or is another model's"),
        ({FILE_NAME: safetensors.numpy.save({"other": np.zeros(1)})}, "is another model's"),
        ({FILE_NAME: safetensors.numpy.save({"layernorm.bias": np.zeros(768)})}, "is another model's"),
    ],
    ids=["another repository", "a pickle", "damaged", "other weights", "another size"],
)
def test_any_other_backbone_is_refused_and_nothing_is_fetched(asked, tmp_path, files, message):
    for name, content in (files or {}).items():
        (tmp_path / name).write_bytes(content)
    with pytest.raises(Unavailable, match=message):
        build(backbone=str(tmp_path) if files else "someone/else").features(FACES)
    assert asked == []


@pytest.mark.parametrize("path", [r"\\host\share", "//host/share"])
def test_a_network_path_is_not_a_valid_option(path):
    with pytest.raises(ValidationError, match="network path"):
        MODELS["dinov2"].settled_options("quick", {"backbone": path})


def test_only_computing_features_needs_the_extra(asked, monkeypatch):
    monkeypatch.setitem(sys.modules, "transformers", None)
    features = {"shape": POINTS[:, 0], "movement": POINTS[:, 0], "tokens": np.eye(2, 8 * 384)}
    features["parts"] = part_shapes(features["shape"])
    model, loaded, both = build(gradients=False), build(gradients=False), np.arange(2)
    model.fit(Fitting(Examples(features, both, both), Examples(features, both[:0], both[:0])))
    loaded.load(model.weights())
    assert loaded.probabilities(features).argmax(1).tolist() == [0, 1]
    with pytest.raises(ValueError, match="fitted to other features"):
        build().load(model.weights())
    with pytest.raises(Unavailable, match=r"fer-curator\[pretrained\]"):
        loaded.features(FACES)


def test_a_part_takes_the_patches_under_its_landmarks():
    points = np.full((1, 68, 2), -500, np.float32)
    points[0, POOLED["chin"]] = (2.5 * 14, 6.5 * 14)
    shares = pooling_shares(points, SIDE)[0]
    assert np.allclose(shares.sum(1), 1)
    assert divmod(shares[list(POOLED).index("chin")].argmax(), 8) == (6, 2)


def test_a_face_and_its_mirror_image_are_described_alike():
    points = POINTS[:, :, MIRRORED] * (-1, 1) + (SIDE - 1, 0)
    mirrored = Faces(FACES.images[..., ::-1].copy(), points, points, points[:, 0])
    assert np.allclose(landmark_gradients(mirrored), landmark_gradients(FACES), atol=0.05)
    assert not np.allclose(*landmark_gradients(FACES), atol=0.05)
    assert np.allclose(part_shapes(points[:, 0]), part_shapes(POINTS[:, 0]), atol=1e-4)

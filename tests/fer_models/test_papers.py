"""The networks against the papers' sizes, and against plainer calculations."""

import numpy as np
import pytest
import torch
from torch import nn

from benchmarks.plain_networks import PlainAppearance
from fer_models import winograd
from fer_models.ccran import CCRAN, RegionAttention
from fer_models.djstn import DJSTN, JointClassifier
from fer_models.djstn_appearance import Appearance
from fer_models.djstn_geometry import Geometry
from fer_models.energy import FIXED, missing_mirrors
from fer_models.fusion import rank_fusion, rank_scores, weighted_sum
from fer_models.inputs import Examples, Window
from fer_models.jaffe_cnn import JaffeCNN
from fer_models.tgfdn import KERNELS, TGFDN


def sizes(network, kind):
    return [layer.weight.shape[0] for layer in network.modules() if isinstance(layer, kind)]


def test_the_layers_have_the_papers_sizes():
    assert JaffeCNN(7).convolutions(torch.zeros(2, 1, 128, 128)).shape == (2, 14_400)
    geometry = Geometry(7, 3, 64, np.array(FIXED), np.ones(1))
    assert geometry.vector(torch.zeros(2, 3, 68, 2)).shape == (2, 1, 138) and missing_mirrors(FIXED) == []
    assert sizes(geometry, nn.Conv1d | nn.Linear) == [64] * 2 + [128] * 3 + [256] * 3 + [500, 7]
    assert sizes(JointClassifier(7, 0.54, concatenate=False), nn.Linear) == [105, 49, 7]
    assert sizes(TGFDN(7), nn.Conv2d | nn.Linear) == [3 * 16, 600, 7]
    with torch.device("meta"):
        assert sizes(Appearance(7), nn.Conv3d | nn.Linear) == [64, 128, 256, 512, 512, 1024, 500, 7]
        assert sizes(CCRAN(7, attention=False), nn.Conv2d | nn.Linear) == [64] * 9 + [1024, 7]


@pytest.mark.parametrize(("frames", "by_winograd_from"), [(3, 128), (5, 128), (7, 128), (3, 1), (5, 1)])
def test_folding_time_gives_conv3ds_outputs_and_gradients(frames, by_winograd_from, monkeypatch):
    monkeypatch.setattr(winograd, "LEAST_CHANNELS", by_winograd_from)
    torch.manual_seed(0)
    folded = Appearance(4, frames, width=2).double()
    plain = PlainAppearance(folded)
    patterns = torch.randint(0, 256, (5, frames, 128, 128), dtype=torch.float64)
    outputs = []
    for network in (folded, plain):
        network.dense.eval()
        outputs.append(network(patterns))
        outputs[-1].square().sum().backward()
    torch.testing.assert_close(*outputs)
    for ours, theirs in zip(folded.parameters(), plain.parameters(), strict=True):
        expected = theirs.grad if ours.shape == theirs.shape else theirs.grad[:, :, 1:2]
        torch.testing.assert_close(ours.grad, expected)


def test_winograds_method_is_right_to_four_digits_in_float32():
    torch.manual_seed(0)
    maps, kernel = torch.randn(2, 128, 8, 12), torch.randn(5, 128, 5, 5)
    expected = nn.functional.conv2d(maps.double(), kernel.double(), padding=2)
    assert (winograd.convolution_by(kernel)(maps) - expected).norm() < 1e-4 * expected.norm()


def test_attention_scales_each_region_by_a_gate_made_from_its_mean():
    attention, maps = RegionAttention(8), torch.randn(1, 3, 8, 8)
    means = torch.stack([maps[..., y : y + 4, x : x + 4].mean() for y in (0, 4) for x in (0, 4)])
    expected = torch.kron(attention.excitation(means).sigmoid().view(2, 2), torch.ones(4, 4))
    torch.testing.assert_close(attention(maps)[0, 0], expected)


@pytest.mark.parametrize("kernel", KERNELS)
def test_tgfdn_starts_out_seeing_movement_and_not_shape(kernel):
    network, faces = TGFDN(3, 7, kernel).eval(), torch.randn(2, 1, 68, 2).expand(-1, 7, -1, -1)
    torch.testing.assert_close(*network(faces))
    assert not torch.allclose(*network(torch.randn(2, 7, 68, 2)))


def test_rank_fusion_is_the_papers_sum():
    outputs = np.random.default_rng(0).dirichlet(np.ones(7), (50, 2)).astype(np.float32)
    expected = np.array(
        [
            [sum(0.5 * (0.1 * (sorted(p).index(p[c]) + 1) + p[c]) for p in pair) for c in range(7)]
            for pair in outputs
        ]
    )
    np.testing.assert_allclose(rank_scores(outputs), expected, rtol=1e-5)
    assert (rank_fusion(outputs).argmax(1) == expected.argmax(1)).all()
    assert (rank_fusion(outputs).argmax(1) != weighted_sum(outputs).argmax(1)).any()


class Echo:
    window = Window(1)

    def probabilities(self, features):
        return features["said"]


@pytest.mark.parametrize("concatenate", [False, True])
@pytest.mark.parametrize("confused", [False, True])
def test_the_joint_classifier_mends_a_steady_mistake_and_else_leaves_the_sum_alone(confused, concatenate):
    rng, classes = np.random.default_rng(0), np.arange(360) % 3
    said = np.exp(rng.normal(0, 1, (2, 360, 3)) + 2 * np.eye(3)[classes] + [4 * confused, 0, 0])
    said = (said / said.sum(-1, keepdims=True)).astype(np.float32)
    features = {"a.said": said[0], "b.said": said[1]}
    model = DJSTN(3, 0, {"a": Echo(), "b": Echo()}, 0.5, concatenate)
    model.join(Examples(features, np.arange(120), classes[:120], people=np.arange(120) // 12))

    joint, summed = model.probabilities(features)[120:], said.mean(0)[120:]
    if confused:
        assert (joint.argmax(1) == classes[120:]).mean() > 0.2 + (summed.argmax(1) == classes[120:]).mean()
    else:
        np.testing.assert_allclose(joint, summed, atol=1e-5)

import pytest
import torch
from torch import nn

import epsnet

BOX = {"x": (-1, 1), "y": (0, 2)}


class Lambda(nn.Module):
    def __init__(self, function):
        super().__init__()
        self.function, self.linear = function, nn.Linear(2, 1).double()
        self.linear.load_state_dict({"weight": torch.tensor([[1.0, -1.0]]), "bias": torch.zeros(1)})

    def forward(self, points):
        return self.function(self.linear(points))


@pytest.mark.parametrize(("activation", "precision"), [("relu", "float64"), ("softplus", "float64"), ("tanh", "float32")])
def test_there_and_back(activation, precision):
    net = epsnet.compile("x*y", BOX, 0.05, activation=activation, precision=precision, method="structural")
    state = torch.get_rng_state()
    module = net.torch()
    assert torch.equal(state, torch.get_rng_state())
    points = torch.rand(100, 2, dtype=getattr(torch, precision))
    assert (module(points)[:, 0] - points.prod(1)).abs().max() <= net.run_bound
    assert epsnet.verify(module, "x*y", BOX, eps=0.06).verdict == "proved"


def test_a_module_is_held_as_it_evaluates_and_is_left_alone():
    torch.manual_seed(0)
    module = nn.Sequential(nn.Linear(2, 8), nn.BatchNorm1d(8), nn.ReLU(), nn.Dropout(), nn.Linear(8, 1))
    module(torch.rand(50, 2))
    result = epsnet.verify(module, "x*y", "x=-1:1,y=0:2")
    assert module.training
    at = torch.tensor([list(result.at.values())])
    error = (module.eval()(at) - at.prod()).abs().item()
    assert result.attained - 1e-5 <= error <= result.bound <= 1.1 * result.attained + 1e-5


def test_float64_numbers_are_not_rounded():
    assert epsnet.verify(Lambda(lambda z: 0.1 * z + 0.3), "0.1*(x-y)+0.3", BOX, eps=1e-14).verdict == "proved"
    with pytest.warns(epsnet.EpsnetWarning, match="negative_slope=0.01 of leaky_relu, the constants of hardsigmoid in float32"):
        epsnet.verify(Lambda(nn.Sequential(nn.LeakyReLU(), nn.Hardsigmoid())), "x", BOX, eps=9)


def test_the_ranges_of_a_module_with_two_arguments_and_a_skip():
    class Step(nn.Module):
        def forward(self, state, push):
            return state + 0.5 * torch.relu(push - state)

    result = epsnet.verify(Step(), box=BOX, example=(torch.zeros(2, 1), torch.zeros(2, 1)))
    (found,) = result.ranges.values()
    assert (found.lo, found.hi) == pytest.approx((-0.5, 1.5), abs=0.03)
    assert found.lo <= -0.5 and found.hi >= 1.5
    assert result._repr_html_() is None


def test_refusals():
    with pytest.raises(epsnet.InputError, match="cannot export"):
        epsnet.verify(Lambda(lambda z: z if z.sum() <= 0 else z + 1), "x-y", BOX, eps=0.1)
    with pytest.raises(epsnet.InputError, match=r"shape \(2, 1\)"):
        epsnet.verify(nn.Linear(2, 1), "x", {"x": (0, 1)})
    with pytest.raises(epsnet.InputError, match=r"^module\.onnx: .*Floor"):
        epsnet.verify(Lambda(torch.floor), "x", BOX)
    with pytest.raises(epsnet.InputError, match="has no module for isru"):
        epsnet.compile("x^2", BOX, 0.1, activation="isru", method="structural").torch()


def test_float16_goes_there_and_back():
    box = {"x": (-8, 0)}
    net = epsnet.compile("exp(x)", box, 0.01, precision="float16")
    module, points = net.torch(), torch.linspace(-8, 0, 1001).half()[:, None]
    assert (module(points).double() - points.double().exp()).abs().max() <= net.run_bound
    result = epsnet.verify(module, "exp(x)", box)
    assert result.fields["precision"] == "float16"
    assert result.run_bound < 0.015

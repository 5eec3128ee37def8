"""Products by oneDNN are float32 products, whatever the processor."""

import pytest
import torch
from torch.func import functional_call

from baselines.blocks import products
from baselines.blocks.networks import MLP
from benchmark.speed.floor import Products


def derivatives(network, x):
    """The output, its slope in x, and the gradients of that slope."""
    y = network(x.requires_grad_())
    (slope,) = torch.autograd.grad(y.square().sum(), x, create_graph=True)
    return [y, slope, *torch.autograd.grad(slope.square().sum(), list(network.parameters()))]


@pytest.mark.parametrize("rows", [1000, 1024])
def test_a_large_network_agrees_with_float64_and_leaves_pytorchs_switch_alone(rows):
    torch.manual_seed(0)
    network, x, before = MLP(7, 128, 128, 3), torch.randn(rows, 7), products.SWITCH.fp32_precision
    found = derivatives(network, x)
    exact = derivatives(network.double(), x.detach().double())
    for ours, theirs in zip(found, exact, strict=True):
        assert (ours - theirs).norm() < 1e-5 * theirs.norm()  # bfloat16 would be off by 1e-3
    assert products.SWITCH.fp32_precision == before


def test_the_switch_is_on_for_a_product_and_its_gradient_and_off_after_an_error():
    seen, before = [], products.SWITCH.fp32_precision

    class Noting(torch.autograd.Function):
        @staticmethod
        def forward(_, x):
            seen.append(products.SWITCH.fp32_precision)
            return x.clone()

        backward = forward

    products.by_onednn(Noting.apply, torch.ones(1, requires_grad=True)).backward()
    with pytest.raises(RuntimeError, match="shapes"):
        products.by_onednn(torch.ones(2, 2).matmul, torch.ones(3, 3))
    assert (seen, products.SWITCH.fp32_precision) == (["bf16", "bf16"], before)


def test_functional_transforms_still_work():
    network, x = MLP(2, 8, 1), torch.randn(3, 1024, 2)
    weights = dict(network.named_parameters())
    gradient = torch.func.grad(lambda w, x: functional_call(network, w, x).sum())
    by_task = torch.vmap(gradient, (None, 0))(weights, x)
    assert by_task["last.bias"].tolist() == [[1024]] * 3


def test_the_speed_benchmark_repeats_each_product_by_the_library_that_made_it():
    x, before = torch.ones(2, 2), products.SWITCH.fp32_precision
    with Products() as update:
        products.by_onednn(x.mm, x)
        x.mm(x)
    with Products() as again:
        update.repeat()
    assert [library for library, *_ in again.calls] == ["bf16", before]
    assert products.SWITCH.fp32_precision == before

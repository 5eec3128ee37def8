"""ANP, TNP and ConvCNP against PyTorch's own layers, and against their symmetries."""

import pytest
import torch
from support import make_method
from torch import nn
from torch.testing import assert_close

from baselines.blocks.attention import Attention
from benchmark.checks.miniatures import make_points
from benchmark.contracts import Points


def copy_weights(ours, theirs):
    projections = (ours.query, ours.key, ours.value)
    theirs.in_proj_weight.data = torch.cat([each.weight for each in projections])
    theirs.in_proj_bias.data = torch.cat([ours.query.bias, torch.ones(8), ours.value.bias])
    theirs.out_proj = ours.output


@pytest.mark.parametrize("fused", [False, True])
def test_attention_is_pytorchs_with_a_residual_and_a_norm(fused):
    torch.manual_seed(0)
    ours, theirs = Attention(8, 2, fused), nn.MultiheadAttention(8, 2, batch_first=True)
    copy_weights(ours, theirs)
    queries, keys, values = torch.randn(3, 2, 5, 8)
    mask = torch.tensor([[1.0, 1, 0, 1, 0], [0, 0, 0, 0, 1]])
    found = theirs(queries, keys, values, key_padding_mask=mask == 0)[0]
    assert_close(ours(queries, keys, values, mask), nn.functional.layer_norm(queries + found, [8]))


def test_attention_has_a_second_derivative_unless_it_is_fused():
    attention, tokens = Attention(4, 2).double(), torch.randn(1, 3, 4).double().requires_grad_()
    assert torch.autograd.gradgradcheck(lambda t: attention(t, t, t, torch.ones(1, 3)), tokens)


def test_tnp_is_a_transformer_masked_to_the_context():
    method, context, x = make_method("tnp"), make_points(count=5), make_points(seed=1).x
    unlabelled = torch.cat([x, torch.zeros(3, 12, 2)], dim=-1)
    tokens = method.embedding(torch.cat([context.pairs, unlabelled], dim=1))
    for ours in method.layers:
        theirs = nn.TransformerEncoderLayer(8, 2, dropout=0.0, batch_first=True).double()
        copy_weights(ours.attention, theirs.self_attn)
        theirs.linear1, theirs.linear2 = ours.feed_forward.hidden[0], ours.feed_forward.last
        tokens = theirs(tokens, src_mask=(torch.arange(17) >= 5).expand(17, 17))
    mean, log_sd = method.head(tokens[:, 5:]).chunk(2, dim=-1)
    prediction = method.predict(context, x)
    assert_close((prediction.mean, prediction.stddev), (mean, log_sd.exp()))


def test_convcnp_moves_with_its_data():
    method, points = make_method("convcnp", extent=12), make_points(inputs=1)
    shift = 3 * 2**2 / 8  # whole cells of the coarsest level
    here = method.predict(points, points.x)
    there = method.predict(Points.of(points.x + shift, points.y), points.x + shift)
    assert_close((here.mean, here.stddev), (there.mean, there.stddev))
    assert not torch.allclose(here.mean, method.predict(points, points.x + shift).mean)


def test_convcnp_refuses_an_input_off_its_grid():
    points = make_points(inputs=1)
    with pytest.raises(RuntimeError, match="raise `extent`"):
        make_method("convcnp", extent=1).predict(points, points.x)

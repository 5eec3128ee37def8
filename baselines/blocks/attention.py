"""Multi-head attention over a padded set (Vaswani et al., "Attention Is All You Need", 2017)."""

from torch import Tensor, nn
from torch.nn.functional import pad, scaled_dot_product_attention

LANES = 16  # of a vector register. Keys that fill none are computed one by one.


class Attention(nn.Module):
    """Adds to each query what it finds in the set, then normalises it.

    `fused` is faster on a CPU and needs less memory, but it has no second derivative.
    """

    def __init__(self, width: int, heads: int, fused: bool = False) -> None:
        super().__init__()
        self.heads, self.fused = heads, fused
        self.query = nn.Linear(width, width)
        self.key = nn.Linear(width, width, bias=False)  # the softmax would ignore a bias
        self.value = nn.Linear(width, width)
        self.output = nn.Linear(width, width)
        self.norm = nn.LayerNorm(width)

    def forward(self, queries: Tensor, keys: Tensor, values: Tensor, mask: Tensor) -> Tensor:
        """Queries (tasks, m, width); keys and values (tasks, n, width).

        The mask of the keys is (tasks, n), or (tasks, m, n) if each query sees others.
        """
        query, key, value = (
            projected.unflatten(-1, (self.heads, -1)).transpose(1, 2)
            for projected in (self.query(queries), self.key(keys), self.value(values))
        )
        # A GPU's fused kernel sums its gradients in an order that varies.
        attend = fused_attention if self.fused and query.is_cpu else attention
        found = attend(query, key, value, mask.reshape(len(mask), 1, -1, mask.shape[-1]))
        return self.norm(queries + self.output(found.transpose(1, 2).flatten(2)))


def attention(query: Tensor, key: Tensor, value: Tensor, mask: Tensor) -> Tensor:
    scores = (query * query.shape[-1] ** -0.5) @ key.mT + mask.log()
    return scores.softmax(dim=-1) @ value


def fused_attention(query: Tensor, key: Tensor, value: Tensor, mask: Tensor) -> Tensor:
    spare = -mask.shape[-1] % LANES
    key, value = (pad(each, (0, 0, 0, spare)) for each in (key, value))
    return scaled_dot_product_attention(query, key, value, pad(mask, (0, spare)) > 0)

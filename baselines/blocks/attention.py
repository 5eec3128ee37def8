"""Multi-head attention over a padded set (Vaswani et al., "Attention Is All You Need", 2017)."""

from torch import Tensor, nn


class Attention(nn.Module):
    """Adds to each query what it finds in the set, then normalises it."""

    def __init__(self, width: int, heads: int) -> None:
        super().__init__()
        self.heads = heads
        self.query = nn.Linear(width, width)
        self.key = nn.Linear(width, width, bias=False)  # the softmax would ignore a bias
        self.value = nn.Linear(width, width)
        self.output = nn.Linear(width, width)
        self.norm = nn.LayerNorm(width)

    def forward(self, queries: Tensor, keys: Tensor, values: Tensor, mask: Tensor) -> Tensor:
        """Queries (tasks, m, width); keys and values (tasks, n, width); their mask (tasks, n)."""
        query, key, value = (
            projected.unflatten(-1, (self.heads, -1)).transpose(1, 2)
            for projected in (self.query(queries), self.key(keys), self.value(values))
        )
        # On sets this small, PyTorch's fused kernel is slower on the CPU.
        scores = (query * query.shape[-1] ** -0.5) @ key.mT + mask.log()[:, None, None]
        found = scores.softmax(dim=-1) @ value
        return self.norm(queries + self.output(found.transpose(1, 2).flatten(2)))

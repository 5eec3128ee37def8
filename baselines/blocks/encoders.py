"""Permutation-invariant encoders of a set of points (Wang and van Hoof, 2022, Eq. 10)."""

from pydantic import Field
from torch import Tensor, nn

from baselines.blocks.networks import MLP, NetworkSettings
from benchmark.contracts import Batch, Points, Shapes


class EncoderSettings(NetworkSettings):
    encoder_width: int = Field(32, ge=1, le=8192)
    """Units per hidden layer of the set encoder."""
    encoder_depth: int = Field(3, ge=1, le=64)
    """Hidden layers of the set encoder, before pooling."""
    latent_size: int = Field(16, ge=1, le=8192)
    """Dimensions of z."""


class SetEncoder(nn.Module):
    """g(mean of h([x, y])), where h is an MLP and g is linear."""

    def __init__(self, settings: EncoderSettings, shapes: Shapes, outputs: int) -> None:
        super().__init__()
        self.h = MLP(shapes.x + shapes.y, *[settings.encoder_width] * settings.encoder_depth)
        self.g = nn.Linear(settings.encoder_width, outputs)

    def embed(self, points: Points) -> Tensor:
        """One embedding per point: (tasks, points, width)."""
        return self.h(points.pairs).relu()

    def pool(self, embeddings: Tensor, points: Points) -> Tensor:
        """One code per task, (tasks, outputs), from the embeddings of these points."""
        return self.g((points.weights.unsqueeze(1) @ embeddings).squeeze(1))

    def forward(self, points: Points) -> Tensor:
        return self.pool(self.embed(points), points)

    def context_and_target(self, batch: Batch) -> tuple[Tensor, Tensor]:
        """The codes of both sets, embedding their shared points once."""
        embeddings = self.embed(batch.target)
        of_context = self.pool(embeddings[:, : batch.context.slots], batch.context)
        return of_context, self.pool(embeddings, batch.target)

"""The file of a fitted model: safetensors, with a description in JSON. Opening it runs no code."""

import hashlib
from typing import Any

import numpy as np
import safetensors
import safetensors.torch
import torch
from pydantic import BaseModel, ValidationError
from torch import Tensor

from benchmark.config import catalog, limits
from benchmark.config.validation import naming, validated
from benchmark.contracts import Method, Shapes
from benchmark.errors import UserError, refuse_newer
from benchmark.models.model import Model, with_weights
from benchmark.running.process import plain_torch
from benchmark.tabular.columns import Roles, Scaling

FORMAT = 1
MAX_BYTES = 2_000_000_000
STREAM = ("fitted", 0)
DESCRIPTION, CHECKSUM = "description", "checksum"  # each is kept as a tensor of bytes


class Versioned(BaseModel):
    format: int = FORMAT


class Recipe(BaseModel):
    method: str
    settings: dict[str, Any]


class Description(Versioned):
    group: str
    inputs: list[Scaling]
    outputs: list[Scaling]
    rows_seen: int
    learner: Recipe
    prior: Recipe

    @property
    def roles(self) -> Roles:
        x, y = ([each.name for each in of] for of in (self.inputs, self.outputs))
        return Roles.of(self.group, x, y)

    @property
    def shapes(self) -> Shapes:
        return Shapes(x=sum(each.width for each in self.inputs), y=len(self.outputs))


def as_bytes(description: Description, learner: Method, prior: Method) -> bytes:
    tensors = {
        f"{part}.{name}": values.detach().cpu().clone(memory_format=torch.contiguous_format)
        for part, method in (("learner", learner), ("prior", prior))
        for name, values in method.state_dict().items()
    }
    tensors[DESCRIPTION] = as_tensor(description.model_dump_json().encode())
    return safetensors.torch.save(tensors | {CHECKSUM: checksum_of(tensors)})


def restored(content: bytes, source: object) -> tuple[Description, Model, Model]:
    """The description, the learner and the prior."""
    with plain_torch():
        try:
            tensors = safetensors.torch.load(content)
            text = tensors[DESCRIPTION].numpy().tobytes()
            refuse_newer(source, Versioned.model_validate_json(text).format, FORMAT)
            if not torch.equal(tensors.pop(CHECKSUM), checksum_of(tensors)):
                raise UserError(f"{source} is damaged. Restore it from a sound copy.")
            description = Description.model_validate_json(text)
        except (safetensors.SafetensorError, KeyError, ValidationError):
            raise UserError(f"{source} is not a whole model, as `npsuite fit` saves one.") from None
        with naming(source):
            learner, prior = (model_of(part, description, tensors) for part in ("learner", "prior"))
    return description, learner, prior


def model_of(part: str, description: Description, tensors: dict[str, Tensor]) -> Model:
    recipe, shapes = getattr(description, part), description.shapes
    method = catalog.method_class(recipe.method)
    of_method = catalog.settings_class(method, recipe.settings.get("expert"))
    settings = validated(of_method, recipe.settings, f"{recipe.method} setting")
    limits.refuse_huge_model(recipe.method, method, settings, shapes)
    own = {k.removeprefix(f"{part}."): v for k, v in tensors.items() if k.startswith(f"{part}.")}
    try:
        return Model(with_weights(method, settings, shapes, own, STREAM), shapes, STREAM)
    except RuntimeError:
        raise UserError(
            f"The layers of {recipe.method} have changed since. Fit it again."
        ) from None


def checksum_of(tensors: dict[str, Tensor]) -> Tensor:
    return as_tensor(hashlib.sha256(safetensors.torch.save(tensors)).digest())


def as_tensor(content: bytes) -> Tensor:
    return torch.from_numpy(np.frombuffer(content, np.uint8).copy())

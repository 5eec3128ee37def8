"""The file of a fitted model: safetensors, with a description in JSON. Opening it runs no code."""

import hashlib
import warnings
from pathlib import Path
from typing import Any, Self

import numpy as np
import safetensors
import safetensors.torch
import torch
from pydantic import BaseModel, ValidationError, model_validator
from torch import Tensor

from benchmark.config import catalog, limits
from benchmark.config.validation import naming, validated
from benchmark.contracts import Method, Shapes
from benchmark.errors import UserError, refuse_newer
from benchmark.files import write_atomically
from benchmark.keys import reads
from benchmark.keys.modules import imported_by
from benchmark.models.model import Model, with_weights
from benchmark.score.calibration import Calibration
from benchmark.store.finding import code_changes, in_words
from benchmark.tasks.tabular.roles import Roles
from benchmark.tasks.tabular.scalings import Scaling
from benchmark.train.process import plain_torch

FORMAT = 2
MAX_BYTES = 2_000_000_000
STREAM = ("fitted", 0)
DESCRIPTION, CHECKSUM = "description", "checksum"  # each is kept as a tensor of bytes


class Versioned(BaseModel):
    format: int = FORMAT


class Recipe(BaseModel):
    method: str
    settings: dict[str, Any]
    calibration: Calibration = Calibration()


class Part(BaseModel):
    """The model of one output. In format 1, one has all outputs."""

    inputs: list[Scaling]
    outputs: list[Scaling]
    rows_seen: int
    learner: Recipe
    prior: Recipe
    """For a group that has no context."""

    @property
    def shapes(self) -> Shapes:
        return Shapes(x=sum(each.width for each in self.inputs), y=len(self.outputs))


class Description(Versioned):
    group: str
    parts: list[Part]
    code: dict[str, str] = {}
    """The hash of each of the user's modules that its methods use."""
    reads: dict[str, str] = {}
    """The hash of each file that those have read."""

    @model_validator(mode="before")
    @classmethod
    def upgrade(cls, given: Any) -> Any:
        return given if "parts" in given else given | {"parts": [given]}

    @property
    def roles(self) -> Roles:
        y = [each.name for part in self.parts for each in part.outputs]
        return Roles.of(self.group, [each.name for each in self.parts[0].inputs], y)

    @property
    def recipes(self) -> dict[str, tuple[Recipe, Shapes]]:
        """By the prefix of their weights: each part's learner, and then its prior."""
        return {
            f"{role}{place or ''}.": (getattr(part, role), part.shapes)
            for place, part in enumerate(self.parts)
            for role in ("learner", "prior")
        }

    def with_todays_code(self) -> Self:
        recipes = [recipe for recipe, _ in self.recipes.values()]
        names = [
            name for each in recipes for name in (each.method, each.settings.get("expert")) if name
        ]
        modules = [catalog.module_of(catalog.METHODS, name) for name in names]
        code = {each.file: each.hash for each in imported_by(modules).values() if each.is_edited}
        files = reads.states_of(self.reads) | reads.files_read(modules, recipes[0].settings)
        return self.model_copy(update={"format": FORMAT, "code": code, "reads": files})


def as_bytes(description: Description, methods: list[Method]) -> bytes:
    tensors = {
        prefix + name: values.detach().cpu().clone(memory_format=torch.contiguous_format)
        for prefix, method in zip(description.recipes, methods, strict=True)
        for name, values in method.state_dict().items()
    }
    return packed(description, tensors)


def packed(description: Description, tensors: dict[str, Tensor]) -> bytes:
    tensors[DESCRIPTION] = as_tensor(description.model_dump_json().encode())
    return safetensors.torch.save(tensors | {CHECKSUM: checksum_of(tensors)})


def content_of(path: Path) -> bytes:
    if not path.is_file():
        raise UserError(f"There is no file {path}.")
    if path.stat().st_size > MAX_BYTES:
        raise UserError(f"{path} is larger than any model: over {MAX_BYTES:,} bytes.")
    return path.read_bytes()


def unpacked(content: bytes, source: object) -> tuple[Description, dict[str, Tensor]]:
    try:
        tensors = safetensors.torch.load(content)
        text = tensors[DESCRIPTION].numpy().tobytes()
        refuse_newer(source, Versioned.model_validate_json(text).format, FORMAT)
        if not torch.equal(tensors.pop(CHECKSUM), checksum_of(tensors)):
            raise UserError(f"{source} is damaged. Restore it from a sound copy.")
        return Description.model_validate_json(text), tensors
    except (safetensors.SafetensorError, KeyError, ValidationError):
        raise UserError(f"{source} is not a whole model, as `npsuite fit` saves one.") from None


def restored(content: bytes, source: object) -> tuple[Description, list[Model]]:
    """The description and a model for each recipe, if their code is that which was fitted."""
    with plain_torch(), naming(source):
        description, tensors = unpacked(content, source)
        for part in description.parts:
            catalog.method_class(part.learner.method)  # which names a plug-in that is missing
        code, mend = description.with_todays_code().code, f"npsuite keep {source}"
        if description.format == 1 and code:
            problem = f"{source} does not say which version of {min(code)} it was fitted with."
            warnings.warn(f"{problem} If it is today's: {mend}", stacklevel=2)
        elif changes := code_changes(description.code, code, description.reads):
            raise UserError(
                f"Since {source} was fitted, {in_words(changes)}. Fit it again, or if the edit "
                f"changes no prediction: {mend}"
            )
        return description, [model_of(each, description, tensors) for each in description.recipes]


def keep(path: Path) -> None:
    """Mark a model as fitted with today's code."""
    description, tensors = unpacked(content_of(path), path)
    model_of("learner.", description, tensors)  # it must still fit, and may read other files now
    write_atomically({path: packed(description.with_todays_code(), tensors)})


def refuse_to_replace(path: Path) -> None:
    """Only a whole model may be replaced by another."""
    try:
        if path.exists():
            with plain_torch():
                unpacked(content_of(path), path)
    except UserError as error:
        raise UserError(f"{error} So it is not replaced: move it, or delete it.") from None


def model_of(prefix: str, description: Description, tensors: dict[str, Tensor]) -> Model:
    recipe, shapes = description.recipes[prefix]
    method = catalog.method_class(recipe.method)
    of_method = catalog.settings_class(method, recipe.settings.get("expert"))
    settings = validated(of_method, recipe.settings, f"{recipe.method} setting")
    limits.refuse_huge_model(recipe.method, method, settings, shapes)
    own = {k.removeprefix(prefix): v for k, v in tensors.items() if k.startswith(prefix)}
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

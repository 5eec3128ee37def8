"""The file of a fitted model: safetensors, with a description in JSON. Opening it runs no code."""

import hashlib
import warnings
from pathlib import Path
from typing import Any, Self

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
from benchmark.files import write_atomically
from benchmark.keys import reads
from benchmark.keys.modules import imported_by
from benchmark.models.model import Model, with_weights
from benchmark.store.finding import code_changes, in_words
from benchmark.tasks.tabular.columns import Roles, Scaling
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


class Description(Versioned):
    group: str
    inputs: list[Scaling]
    outputs: list[Scaling]
    rows_seen: int
    learner: Recipe
    prior: Recipe
    code: dict[str, str] = {}
    """The hash of each of the user's modules that its methods use."""
    reads: dict[str, str] = {}
    """The hash of each file that those have read."""

    def with_todays_code(self) -> Self:
        names = [self.learner.method, self.learner.settings.get("expert"), self.prior.method]
        modules = [catalog.module_of(catalog.METHODS, name) for name in names if name]
        code = {each.file: each.hash for each in imported_by(modules).values() if each.is_edited}
        files = reads.states_of(self.reads) | reads.files_read(modules, self.learner.settings)
        return self.model_copy(update={"format": FORMAT, "code": code, "reads": files})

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


def restored(content: bytes, source: object) -> tuple[Description, Model, Model]:
    """The description, the learner and the prior, if their code is that which was fitted."""
    with plain_torch(), naming(source):
        description, tensors = unpacked(content, source)
        catalog.method_class(description.learner.method)  # which names a plug-in that is missing
        code, mend = description.with_todays_code().code, f"npsuite keep {source}"
        if description.format == 1 and code:
            problem = f"{source} does not say which version of {min(code)} it was fitted with."
            warnings.warn(f"{problem} If it is today's: {mend}", stacklevel=2)
        elif changes := code_changes(description.code, code, description.reads):
            raise UserError(
                f"Since {source} was fitted, {in_words(changes)}. Fit it again, or if the edit "
                f"changes no prediction: {mend}"
            )
        learner, prior = (model_of(part, description, tensors) for part in ("learner", "prior"))
    return description, learner, prior


def keep(path: Path) -> None:
    """Mark a model as fitted with today's code."""
    description, tensors = unpacked(content_of(path), path)
    model_of("learner", description, tensors)  # it must still fit, and may read other files now
    write_atomically({path: packed(description.with_todays_code(), tensors)})


def refuse_to_replace(path: Path) -> None:
    """Only a whole model may be replaced by another."""
    try:
        if path.exists():
            with plain_torch():
                unpacked(content_of(path), path)
    except UserError as error:
        raise UserError(f"{error} So it is not replaced: move it, or delete it.") from None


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

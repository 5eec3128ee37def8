"""A paper's testable statements, as an experiment's file lists them."""

from collections.abc import Iterator
from itertools import product
from typing import Annotated, Any, Literal, Self, TypeAlias

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, model_validator

from benchmark.config.layers import method_name


def with_method_name(place: dict[str, Any]) -> dict[str, Any]:
    return {key: method_name(value) if key == "method" else value for key, value in place.items()}


Place: TypeAlias = Annotated[dict[str, Any], AfterValidator(with_method_name)]
"""A method and a metric, with the variant and the conditions that single out one cell's scores."""

Rival: TypeAlias = Place | float
Relation: TypeAlias = Literal["below", "above", "close_to"]
RELATIONS: tuple[Relation, ...] = ("below", "above", "close_to")


class Claim(BaseModel):
    """A statement, as a set of comparisons between cells.

    It holds if each of its comparisons does. A list in a place stands for each of its items.

    A rival is a number, or a place that differs from `of` in what it names.
    """

    model_config = ConfigDict(extra="forbid")

    says: str
    section: str
    of: Place
    below: Rival | list[Rival] | None = None
    above: Rival | list[Rival] | None = None
    close_to: Rival | list[Rival] | None = None
    margin: float = Field(0.1, gt=0)
    """How close is close: a share of the rival's value, unless `margin_is_absolute`."""
    margin_is_absolute: bool = False
    headline: bool = False
    """Whether the summary of the verdicts shows it."""

    @model_validator(mode="after")
    def check_form(self) -> Self:
        if sum(getattr(self, relation) is not None for relation in RELATIONS) != 1:
            raise ValueError(f"a claim needs exactly one of {', '.join(RELATIONS)}")
        if not {"method", "metric"} <= self.of.keys():
            raise ValueError("`of` must name a method and a metric")
        if not any(self.comparisons()):
            raise ValueError("a claim must compare something")
        return self

    @property
    def relation(self) -> Relation:
        return next(relation for relation in RELATIONS if getattr(self, relation) is not None)

    def comparisons(self) -> Iterator[tuple[Place, Rival]]:
        rivals = getattr(self, self.relation)
        for own in expanded(self.of):
            for rival in rivals if isinstance(rivals, list) else [rivals]:
                if isinstance(rival, dict):
                    yield from ((own, own | other) for other in expanded(rival))
                else:
                    yield own, rival


def expanded(place: Place) -> list[Place]:
    choices = [value if isinstance(value, list) else [value] for value in place.values()]
    return [dict(zip(place, values, strict=True)) for values in product(*choices)]

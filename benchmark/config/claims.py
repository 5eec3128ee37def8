"""A paper's testable statements, as an experiment's file lists them."""

from collections.abc import Iterator
from itertools import product
from typing import Annotated, Any, Literal, Self, TypeAlias

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, model_validator

from benchmark.config.layers import MethodName, method_name


def with_method_name(place: dict[str, Any]) -> dict[str, Any]:
    return {key: method_name(value) if key == "method" else value for key, value in place.items()}


Place: TypeAlias = Annotated[dict[str, Any], AfterValidator(with_method_name)]
"""A method and a metric, with the variant and the conditions that single out one cell's scores."""

Rival: TypeAlias = Place | float
Relation: TypeAlias = Literal["below", "above", "close_to"]
RELATIONS: tuple[Relation, ...] = ("below", "above", "close_to")

# These frame a comparison, and take no part in it.
CONTROLS = (
    "blind",
    "oracle",
    "bayes_gp",
    "told_aim",
    "random_policy",
    "random_search",
    "zero_action",
)


class Precondition(BaseModel):
    """What an experiment must show before a claim can be tested in it.

    It is met if any contestant shows it, so it cannot single out the method that is favoured.
    """

    model_config = ConfigDict(extra="forbid")

    says: str
    control: MethodName | None = None
    """A control that must show it, in place of the contestants."""
    below: Place | None = None
    above: Place | None = None

    @model_validator(mode="after")
    def check_form(self) -> Self:
        if bool(self.below) == bool(self.above):
            raise ValueError("a precondition needs exactly one of below, above")
        for method in filter(None, [self.control, self.rival.get("method")]):
            if method not in CONTROLS:
                raise ValueError(f"a precondition may name only a control: {', '.join(CONTROLS)}")
        return self

    @property
    def rival(self) -> Place:
        return self.below or self.above or {}

    def shown_by(self, subject: Place) -> "Claim":
        """The claim that one contestant or control meets it."""
        return Claim(says=self.says, section="", of=subject, below=self.below, above=self.above)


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
    """How close is close, or no different: a share of the rival's value, unless absolute."""
    margin_is_absolute: bool = False
    needs: list[Precondition] = []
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

    def compared_places(self) -> Iterator[Place]:
        return (each for pair in self.comparisons() for each in pair if isinstance(each, dict))

    def places(self) -> Iterator[Place]:
        """All that it names, in its comparisons and its preconditions."""
        yield from self.compared_places()
        for need in self.needs:
            yield need.rival
            if need.control:
                yield {"method": need.control}


def expanded(place: Place) -> list[Place]:
    choices = [value if isinstance(value, list) else [value] for value in place.values()]
    return [dict(zip(place, values, strict=True)) for values in product(*choices)]

"""A colour for each method, the same in every figure."""

import zlib
from collections.abc import Collection
from typing import TypeAlias

import seaborn as sns

Colour: TypeAlias = str | tuple[float, float, float]

PALETTE = sns.color_palette("colorblind")
OF_METHOD: dict[str, Colour] = {
    "cnp": PALETTE[0],
    "np": PALETTE[9],
    "tnp": "#C9BE1E",  # the palette's yellow, darkened to show on white
    "moe_np": PALETTE[1],
    "convcnp": PALETTE[6],
    "anp": PALETTE[2],
    "atnp": PALETTE[3],
    "atnp_targets": "#7A3400",
    "maml": PALETTE[4],
    "reptile": PALETTE[5],
    "blind": PALETTE[7],
    "pearl": "#332288",  # the palette's ten are taken, so these are Paul Tol's
    "cavia": "#117733",
    "fcrl": "#882255",
    "gp": "#000066",
    "pooled_gp": "#008080",
    "interpolation": "#AA7799",
    "mixed_model": "#EE3377",
    "context_mean": "#664400",
    "bnp": "#5544DD",
    "tnp_a": "#555500",
    "tnp_nd": "#990000",
    "convgnp": "#CC6677",
    "lbanp": "#88BB44",
    "te_tnp": "#FF33CC",
    "bayes_gp": "black",
    "oracle": "black",
    "told_aim": "black",
    "random_search": "black",
    "random_policy": "black",
    "zero_action": "black",
}
OF_NEW_METHODS = ["#44AA99", "#999933", "#AA4499", "#661100", "#6699CC"]  # Paul Tol's too
OF_VARIANTS = [
    *(PALETTE[i] for i in (0, 2, 4)),
    "#332288",
    *(PALETTE[i] for i in (1, 9, 5)),
    "#882255",
]


def of(method: str) -> Colour:
    """A new method's colour follows from its name alone."""
    return OF_METHOD.get(method, OF_NEW_METHODS[zlib.crc32(method.encode()) % len(OF_NEW_METHODS)])


def spare(methods: Collection[str]) -> list[Colour]:
    """Colours for variants: those that none of a figure's methods has."""
    taken = [of(method) for method in methods]
    return [colour for colour in OF_VARIANTS if colour not in taken] or OF_VARIANTS

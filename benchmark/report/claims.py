"""The verdicts on all claims, as a CSV file and as tables."""

from collections.abc import Iterator, Mapping
from typing import Any

import pandas as pd

from benchmark.config.claims import Claim
from benchmark.config.experiments import TIMINGS, experiment, experiment_names
from benchmark.report import latex
from benchmark.report.analysis.evidence import EXCEEDED, NOT_TESTABLE, VERDICTS
from benchmark.report.analysis.frames import scores_by_block
from benchmark.report.analysis.timing import timing_caveat
from benchmark.report.analysis.verdicts import against_those_run, on_paired_tasks, verdict_on
from benchmark.report.grounds import grounds_of
from benchmark.report.results import Results
from benchmark.report.tables import (
    ABSENT,
    SMOKE_WARNING,
    VALIDATION_WARNING,
    Bold,
    Table,
    as_csv,
)
from benchmark.store.manifests import BESIDE, Manifest

PAPERS = {"moenp": "MoE-NP", "atnp": "ATNP"}
COLUMNS = ["paper", "claim", "verdict", "effect", "ci_low", "ci_high", "seeds", "budget"]
DETAILS = ["section", "experiment", "comparison", "comparisons", "note"]
DETAILS += ["reading", "seeds_needed", "in_own_favour", "level"]
ROWS_ON_A_PAGE = 24
REDUCED = "At a reduced budget: this describes our runs, and does not refute the paper."
BUDGET_NOTES = {"smoke": SMOKE_WARNING, "standard": REDUCED}
CAVEATS = {
    "standard": "The standard budget is smaller than the papers', so its verdicts describe our "
    "runs, and do not refute either paper.",
    "paper": "The paper budget is our reconstruction of the papers' sizes.",
}
METHOD = (
    "Claims are in our words, and a reading is one way to fill a paper's gaps. Each claim is a set "
    "of comparisons, paired by seed. It holds if every 95% interval lies where it says. It is "
    "contradicted if one lies wholly elsewhere, after a correction for their number, and exceeded "
    "if the method is better there than is claimed. There is no "
    "difference if those that do not hold lie within a tenth of the rival's value, or 0.1 for a "
    "log-likelihood. It is not testable if a control shows that the experiment could not tell. "
    "The effect is that of the comparison which decides the verdict. Its interval is the corrected "
    "one where the question is whether the claim is contradicted."
)


def verdicts(results: Mapping[str, Results]) -> pd.DataFrame:
    """A row for each claim, tested or not, and another if a larger budget has tested it."""
    rows = []
    for name in experiment_names():
        both = (verdicts_of(name, results.get(each)) for each in (name, f"{BESIDE}/{name}"))
        for usual, larger in zip(*both, strict=True):
            rows.append(usual | {"is_largest": not larger["seeds"], "at_standard": ""})
            if larger["seeds"]:
                beside = usual["verdict"] * (usual["budget"] == "standard")
                rows.append(larger | {"is_largest": True, "at_standard": beside})
    shown = ["headline", "remark", "grounds", "table", "is_largest", "at_standard"]
    frame = pd.DataFrame(rows, columns=[*COLUMNS, *DETAILS, *shown])
    frame = frame.astype({"comparison": object, "comparisons": "Int64", "seeds_needed": "Int64"})
    frame = frame.fillna({"comparison": ""})
    return frame.sort_values(["paper", "section"], ascending=[False, True], kind="stable")


def verdicts_of(name: str, found: Results | None) -> Iterator[dict[str, Any]]:
    """One experiment's rows. A `remark` is what the `note` says of that claim alone."""
    spec = experiment(name)
    no_scores = pd.DataFrame(columns=["variant", "method", "seed", "metric", "value", *spec.by])
    budget = found.manifest.budget if found else ""
    is_changed = bool(found and any(each.custom for each in found.manifest.rows))
    labels = {r.cell.method: r.label for r in found.manifest.rows if not r.needs} if found else {}
    blocks = scores_by_block(found.manifest, spec) if found and spec.claims else None
    for reading, whole in spec.claims_by_reading():
        claim, rivals = against_those_run(whole, set(labels))
        is_run = found and has_reading(found.manifest, reading)
        row = verdict_on(claim, found.scores if found and is_run else no_scores, spec)
        if row["seeds"] == 1 and blocks is not None:
            row = on_paired_tasks(claim, blocks, spec) or row
        if found and row["seeds"]:
            row |= limits_of(row, claim, found.manifest)
            row["grounds"] = grounds_of(claim, row, found)
            if rivals:
                only = f"Of its rivals, only {' and '.join(map(labels.__getitem__, rivals))} ran."
                row["note"] = f"{only} {row['note']}".strip()
        notes = [row["note"], BUDGET_NOTES.get(budget, "") if row["seeds"] else ""]
        notes += ["Some settings were changed."] * is_changed
        yield {"in_own_favour": row["verdict"] == EXCEEDED, "grounds": None, **row} | {
            "table": found.manifest.name if found else "",
            "paper": PAPERS.get(spec.group, spec.group),
            "section": claim.section,
            "experiment": name,
            "claim": claim.says,
            "headline": claim.headline,
            "reading": reading,
            "budget": budget,
            "remark": row["note"],
            "note": " ".join(filter(None, notes)),
        }


def limits_of(row: dict[str, Any], claim: Claim, manifest: Manifest) -> dict[str, Any]:
    """What changes in a verdict for the way in which its runs were made."""
    is_on_times = any(place.get("metric") in TIMINGS for place in claim.places())
    if is_on_times and (caveat := timing_caveat(manifest, manifest.spec)):
        return {
            "verdict": NOT_TESTABLE,
            "note": caveat,
            "seeds_needed": None,
        }
    if manifest.is_on_validation:
        return {"note": f"{row['note']} {VALIDATION_WARNING}".strip()}
    return {}


def has_reading(manifest: Manifest, reading: str) -> bool:
    """A table from before its experiment had several readings has only the first."""
    further = manifest.spec.readings[1:]
    return reading not in further or any(row.variant == reading for row in manifest.rows)


def files(found: pd.DataFrame) -> dict[str, str]:
    """File contents by name."""
    every, found = found, found[found.is_largest]
    return {
        "claims.csv": as_csv(every[COLUMNS + DETAILS], float_format="%.6g"),
        "claims.md": verdict_table(found).markdown(),
        "claims.tex": "\n".join(map(latex.floating, tables_for_print(found))),
        "headlines.md": headlines(found).markdown(),
    }


def verdict_table(found: pd.DataFrame) -> Table:
    rows = [
        {
            "Paper": f"{row['paper']}, {row['section']}",
            "Claim": row["claim"],
            "Reading": row["reading"] or ABSENT,
            "Verdict": Bold(row["verdict"]),
            "Effect": row["grounds"].effect if row["grounds"] else ABSENT,
            "Interval": row["grounds"].interval if row["grounds"] else ABSENT,
            "Level": row["grounds"].level if row["grounds"] else ABSENT,
            "Unit": row["grounds"].unit if row["grounds"] else ABSENT,
            "Seeds": str(row["seeds"]),
            "Budget": row["budget"] or ABSENT,
            **({"At standard": row["at_standard"] or ABSENT} if found.at_standard.any() else {}),
            "Note": row["remark"] or ABSENT,
        }
        for row in found.to_dict("records")
    ]
    return Table("claims", "Verdicts on the papers' claims", rows, f"{caveat(found)} {METHOD}")


def tables_for_print(found: pd.DataFrame) -> Iterator[Table]:
    """The verdicts in parts that fit a page, without their notes."""
    whole = verdict_table(found)
    for part, first in enumerate(range(0, len(whole.rows), ROWS_ON_A_PAGE), start=1):
        rows = [
            {
                heading: text
                for heading, text in row.items()
                if heading not in ("Note", "At standard")
            }
            for row in whole.rows[first : first + ROWS_ON_A_PAGE]
        ]
        name = whole.name + f"-{part}" * (part > 1)
        yield Table(
            name, whole.title + ", continued" * (part > 1), rows, whole.caption, caveat(found)
        )


def headlines(found: pd.DataFrame) -> Table:
    main = found[found.headline]
    is_mixed = len(set(main.budget) - {""}) > 1
    rows = [
        {"Paper": row["paper"], "Claim": row["claim"], "Reading": row["reading"] or ABSENT}
        | {"Verdict": row["verdict"]}
        | ({"Budget": row["budget"] or ABSENT} if is_mixed else {})
        | ({"At standard": row["at_standard"] or ABSENT} if main.at_standard.any() else {})
        for row in main.to_dict("records")
    ]
    return Table("headlines", "The main claims", rows, f"{tally(found)} {caveat(found)}")


def tally(found: pd.DataFrame) -> str:
    counts = ", ".join(f"{verdict} {(found.verdict == verdict).sum()}" for verdict in VERDICTS)
    return f"Of all {len(found)} verdicts: {counts}."


def caveat(found: pd.DataFrame) -> str:
    """What the verdicts of each budget are worth."""
    budgets = set(found.budget) - {""}
    if budgets == {"smoke"}:
        return SMOKE_WARNING
    sentences = [text for budget, text in CAVEATS.items() if budget in budgets]
    if tests := ", ".join(found[found.budget == "smoke"].experiment.unique()):
        sentences.append(f"The verdicts of {tests} are at the smoke budget, and mean nothing.")
    return " ".join(sentences)

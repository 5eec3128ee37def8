"""The verdicts on all claims, as a CSV file and as tables."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from benchmark.analysis.evidence import VERDICTS
from benchmark.analysis.verdicts import verdict_on
from benchmark.config.experiments import experiment, experiment_names
from benchmark.rendering.outputs import Results
from benchmark.rendering.tables import ABSENT, SMOKE_WARNING, Bold, Table, as_csv
from benchmark.store.manifests import Manifest

PAPERS = {"moenp": "MoE-NP", "atnp": "ATNP"}
COLUMNS = ["paper", "claim", "verdict", "effect", "ci_low", "ci_high", "seeds", "budget"]
DETAILS = ["section", "experiment", "comparison", "comparisons", "note"]
DETAILS += ["reading", "seeds_needed", "in_own_favour"]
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
    "contradicted if one lies wholly elsewhere, after a correction for their number. There is no "
    "difference if those that do not hold lie within a tenth of the rival's value, or 0.1 for a "
    "log-likelihood. It is not testable if a control shows that the experiment could not tell. "
    "The effect is that against the rival that comes closest or wins."
)


def verdicts(results: Mapping[str, Results]) -> pd.DataFrame:
    """A row for each claim of each experiment, whether or not it is among the results."""
    rows = []
    no_scores = pd.DataFrame(columns=["variant", "method", "seed", "metric", "value"])
    for name in experiment_names():
        spec, found = experiment(name), results.get(name)
        manifest = found.manifest if found else None
        for reading, claim in spec.claims_by_reading():
            scores = no_scores.reindex(columns=[*no_scores, *spec.by])
            if found and has_reading(found.manifest, reading):
                scores = found.scores
            row = verdict_on(claim, scores, spec) | {"budget": manifest.budget if manifest else ""}
            changed = manifest and any(each.custom for each in manifest.rows)
            notes = [row["note"], BUDGET_NOTES.get(row["budget"], "") if row["seeds"] else ""]
            notes += ["Some settings were changed."] * bool(changed)
            row |= {"paper": PAPERS.get(spec.group, spec.group), "claim": claim.says}
            row |= {"reading": reading, "remark": row["note"]}
            row.setdefault("in_own_favour", False)
            row |= {"section": claim.section, "experiment": name, "headline": claim.headline}
            rows.append(row | {"note": " ".join(filter(None, notes))})
    frame = pd.DataFrame(rows, columns=[*COLUMNS, *DETAILS, "headline", "remark"])
    frame = frame.fillna({"comparison": ""}).astype(
        {"comparisons": "Int64", "seeds_needed": "Int64"}
    )
    return frame.sort_values(["paper", "section"], ascending=[False, True], kind="stable")


def has_reading(manifest: Manifest, reading: str) -> bool:
    """A table from before its experiment had several readings has only the first."""
    further = experiment(manifest.experiment).readings[1:]
    return reading not in further or any(row.variant == reading for row in manifest.rows)


def files(found: pd.DataFrame) -> dict[str, str]:
    """File contents by name."""
    table = verdict_table(found)
    return {
        "claims.csv": as_csv(found[COLUMNS + DETAILS], float_format="%.6g"),
        "claims.md": table.markdown(),
        "claims.tex": table.latex(),
        "headlines.md": headlines(found).markdown(),
    }


def verdict_table(found: pd.DataFrame) -> Table:
    rows = [
        {
            "Paper": f"{row['paper']}, {row['section']}",
            "Claim": row["claim"],
            "Reading": row["reading"] or ABSENT,
            "Verdict": Bold(row["verdict"]),
            "Effect (95% interval)": effect_of(row),
            "Seeds": str(row["seeds"]),
            "Budget": row["budget"] or ABSENT,
            "Note": row["remark"] or ABSENT,
        }
        for row in found.to_dict("records")
    ]
    return Table("claims", "Verdicts on the papers' claims", rows, f"{caveat(found)} {METHOD}")


def headlines(found: pd.DataFrame) -> Table:
    main = found[found.headline]
    is_mixed = len(set(main.budget) - {""}) > 1
    rows = [
        {"Paper": row["paper"], "Claim": row["claim"], "Reading": row["reading"] or ABSENT}
        | {"Verdict": row["verdict"]}
        | ({"Budget": row["budget"] or ABSENT} if is_mixed else {})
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


def effect_of(row: Mapping[str, Any]) -> str:
    effect, low, high = (f"{row[k]:.3g}".replace("-", "−") for k in ("effect", "ci_low", "ci_high"))
    if pd.isna(row["effect"]):
        return ABSENT
    return effect if pd.isna(row["ci_low"]) else f"{effect} ({low} to {high})"

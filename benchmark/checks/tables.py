"""What holds for every experiment."""

from benchmark.experiments import Experiment
from benchmark.paths import BUDGETS
from benchmark.workflow.options import Options, method_list
from benchmark.workflow.planning import entries_of


def check_it_names_real_budgets_and_methods(spec: Experiment) -> None:
    assert spec.budgets.keys() <= set(BUDGETS), f"the budgets are {', '.join(BUDGETS)}"
    assert spec.methods == (proper := method_list(spec.methods)), f"write {', '.join(proper)}"


def check_every_method_and_variant_has_a_row_at_every_budget(spec: Experiment) -> None:
    for budget in BUDGETS:
        entries = entries_of(spec, Options(budget=budget))
        unused = {*spec.methods, *filter(None, spec.tasks)} - {
            name for entry in entries for name in (entry.cell.method, entry.variant)
        }
        assert not unused, f"there is no row for {', '.join(sorted(unused))}"

from benchmark.config.listing import target_listing
from benchmark.workflow.closing import print_failures, print_results
from benchmark.workflow.launching import launch
from benchmark.workflow.wiring import RULES, Wiring

wiring = Wiring(workflow)


rule help:
    log:
        f"{wiring.results}/logs/help.log",
    localrule: True
    run:
        print(target_listing())


for target in wiring.targets:

    rule:
        name:
            target
        input:
            wiring.target_inputs(target),


include: f"{RULES}/runs.smk"
include: f"{RULES}/outputs.smk"


rule unknown_target:
    """Matches what no other rule does, to name the nearest target."""
    input:
        wiring.refuse_target,
    output:
        "{target,[^/]+}",
    log:
        f"{wiring.results}/logs/{{target}}.log",


onsuccess:
    print_results(wiring)


onerror:
    print_failures(wiring)

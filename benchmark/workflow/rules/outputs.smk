SHOWN = (".csv", ".png")  # by `snakemake --report`

for name in wiring.experiments:

    rule:
        name:
            f"render_{name}"
        input:
            wiring.render_inputs(name),
        output:
            [
                report(path, category=name) if path.endswith(SHOWN) else path
                for path in wiring.outputs(name)
            ],
        log:
            f"{wiring.results}/logs/{name}.log",
        localrule: True
        params:
            experiment=name,
        run:
            shell("{wiring.job:q} render {params.experiment:q} &> {log:q}")


# These two name no output, so they are always made afresh: which files they draw on can change.
rule claims:
    input:
        wiring.report_inputs,
    log:
        f"{wiring.results}/logs/claims.log",
    localrule: True
    run:
        shell("{wiring.job:q} claims {wiring.reported_on:q} &> {log:q}")


rule report_page:
    name:
        "report"
    input:
        wiring.report_inputs,
    log:
        f"{wiring.results}/logs/report.log",
    localrule: True
    run:
        shell("{wiring.job:q} report {wiring.reported_on:q} &> {log:q}")


rule verify:
    input:
        wiring.verifying_inputs,
    log:
        f"{wiring.results}/logs/verify.log",
    localrule: True
    run:
        shell("{wiring.job:q} verify 2>&1 | tee {log:q}")


rule tune:
    input:
        wiring.tuning_inputs,
    log:
        f"{wiring.results}/logs/tune.log",
    localrule: True
    run:
        shell("{wiring.job:q} tune 2>&1 | tee {log:q}")


rule publish:
    input:
        wiring.publishing_inputs,
    log:
        f"{wiring.results}/logs/publish.log",
    localrule: True
    run:
        shell("{wiring.job:q} publish {wiring.to_publish:q} 2>&1 | tee {log:q}")

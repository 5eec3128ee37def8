for name in wiring.experiments:

    rule:
        name:
            f"render_{name}"
        input:
            wiring.render_inputs(name),
        output:
            wiring.outputs(name),
        log:
            f"{wiring.results}/logs/{name}.log",
        localrule: True
        params:
            experiment=name,
        run:
            shell("{wiring.job:q} render {params.experiment:q} &> {log:q}")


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

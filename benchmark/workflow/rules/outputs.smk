SHOWN = (".csv", ".png")  # by `snakemake --report`

for name in wiring.experiments:

    rule:
        name:
            f"render_{name}"
        input:
            wiring.render_inputs(name),
        output:
            [
                update(report(path, category=name) if path.endswith(SHOWN) else path)
                for path in wiring.outputs(name)
            ],
        log:
            f"{wiring.results}/logs/{name}.log",
        localrule: True
        run:
            launch(log, "render", str(input[0]))


# The rest are actions, and are always carried out: which files they draw on can change.
for name in ("claims", "report"):

    rule:
        name:
            name
        input:
            wiring.shown_files,
        log:
            f"{wiring.results}/logs/{name}.log",
        localrule: True
        params:
            with_report=name == "report",
        run:
            launch(log, "claims", wiring.shown_manifests, params.with_report)


rule verify:
    input:
        wiring.shown_files,
    log:
        f"{wiring.results}/logs/verify.log",
    localrule: True
    run:
        launch(log, "verify", wiring.options, echo=True)


rule tune:
    input:
        wiring.tuning_inputs,
    log:
        f"{wiring.results}/logs/tune.log",
    localrule: True
    run:
        launch(log, "tune", wiring.manifest("tune"), echo=True)


rule publish:
    input:
        wiring.publishing_inputs,
    log:
        f"{wiring.results}/logs/publish.log",
    localrule: True
    run:
        launch(log, "publish", wiring.to_publish, wiring.options.prune, echo=True)

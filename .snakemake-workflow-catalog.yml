usage:
  mandatory-flags:
    desc: The workflow runs in the environment of environment.yml, and needs a target, such as table1.
    flags: table1
  software-stack-deployment:
    conda: false
    apptainer: false
    apptainer+conda: false
  report: true

usage:
  mandatory-flags:
    desc: >-
      The rules import the doubleread library. Install it beside Snakemake first, from the same tag as the workflow:
      `pip install git+<this repository's address>@<tag>`.
    flags: ""
  software-stack-deployment:
    conda: true
    apptainer: false
    apptainer+conda: false
  report: true

# The libraries from conda-forge. docs/cluster.md says how to use it by hand, and for the rules' `conda:` directive.
name: doubleread
channels:
  - conda-forge
dependencies:
  - python>=3.11
  - click>=8.2
  - fastexcel>=0.21
  - filelock>=3.16
  - fonttools>=4.55
  - jinja2>=3.1
  - matplotlib-base>=3.10
  - numpy>=2.2
  - pandas>=3
  - pyarrow>=19
  - pydantic>=2.10
  - pygments>=2.18
  - pyreadstat>=1.2.8
  - python-calamine>=0.11
  - pyyaml>=6
  - rustworkx>=0.16
  - scipy>=1.15
  - xlsxwriter>=3.2
  - pip
  - pip:  # conda-forge does not carry these
      - snakemake==9.27.2
      - snakemake-executor-plugin-slurm==2.8.0

# micromamba create -f envs/environment.yaml, from a checkout. The rules declare this environment too.
name: doubleread
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python>=3.11

#!/usr/bin/env bash
# Snakemake runs this once it has built the environment. The jobs then import the library that started them.
set -euo pipefail
python -c 'import os, site; open(site.getsitepackages()[0] + "/doubleread.pth", "w").write(os.environ["DOUBLEREAD_LIBRARY"])'

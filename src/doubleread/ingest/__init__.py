"""From a registry's extract to a cohort. `extract.read_extract` is the way in.

    formats, delimited, sheet       a file of any format as columns of text
    cells, numbers, dates, codebook what the text means
    rows, assembly, images          typed rows, gathered into episodes
    programme, split, exclusions    the programme's decisions, the development set, the exclusion flow
    plausibility                    the stops and warnings that need the whole cohort
    roles, starter                  what a config's columns allow; a first config for a file

The Snakefile imports `roles` on every start, so this module imports nothing.
"""

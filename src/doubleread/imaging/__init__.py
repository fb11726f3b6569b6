"""From mammograms to scores, and from labelled mammograms to a model."""

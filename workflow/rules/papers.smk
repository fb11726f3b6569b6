def paper_targets():
    """What the config's cohorts allow of results/papers/."""
    return []

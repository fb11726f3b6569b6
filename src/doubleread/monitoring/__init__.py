"""After the decision: locked pathways, trials and alarms."""

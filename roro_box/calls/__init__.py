"""Phone calls: for agents, for the household, and for help."""

"""What a rule declares: its settings, outcomes, examples and targets."""

"""What is broken in a rule. The detectors know only what a scenario declares."""

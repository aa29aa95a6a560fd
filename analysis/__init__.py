"""What the numbers say: summaries, sweeps, comparisons, tuning, findings and the audit."""

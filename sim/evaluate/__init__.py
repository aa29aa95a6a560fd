"""The evaluators of a program: sampled, exact, and replayed as a story."""

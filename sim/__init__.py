"""Dice, the evaluators that roll them, and the rules written with them."""

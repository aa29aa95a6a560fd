"""Dice, their odds, and pools of them."""

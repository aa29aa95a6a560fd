"""Numbers that wait on dice, and the program that records what a rule does with them."""

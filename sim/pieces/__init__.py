"""What stands on the table: the members of a fight, and the cards of a deck."""

"""Charts, the PDF and the notebook controls."""

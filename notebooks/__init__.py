"""The notebooks, shipped as data."""

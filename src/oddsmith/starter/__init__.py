"""The files that `oddsmith init` writes."""

"""The workbench: a local page for editing a rules file and seeing what it does."""

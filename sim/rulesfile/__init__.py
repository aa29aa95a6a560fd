"""The rules file: changes to shipped rules, rules of the designer's own, and the study."""

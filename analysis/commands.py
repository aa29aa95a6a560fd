"""Pieces of the command lines that reproduce a result."""

import re
import shlex
from collections.abc import Mapping, Sequence

from oddsmith.sim.model.scenario import Scenario


def assignment(scenario: Scenario, name: str, values: Sequence[object]) -> str:
    plain = (str(scenario.settings[name].plain(value)) for value in values)
    return shell_word(f"{name}={','.join(plain)}")


def as_sets(settings: Mapping[str, object]) -> str:
    return " ".join(f"--set {shell_word(f'{name}={x}')}" for name, x in settings.items())


def shell_word(word: str) -> str:
    """Double quotes suit every shell, Windows' too. What they would not stop gets POSIX quotes."""
    if re.fullmatch(r"[\w=,.+/:-]+", word):
        return word
    return shlex.quote(word) if re.search(r'["$`!]', word) else f'"{word}"'

"""Fonts. The system's are used only for characters that ours lack."""

import warnings
from contextlib import suppress
from pathlib import Path

import matplotlib
from matplotlib import font_manager
from matplotlib.ft2font import FT2Font

FOLDER = Path(matplotlib.get_data_path()) / "fonts" / "ttf"


def system_fonts_for(text: str) -> list[str]:
    """The files that have what ours lack. A glyph that none has prints as a box, so we warn."""
    wanted = {
        character for character in text if character.isprintable() and not character.isspace()
    }
    lacking, found = _without(wanted, FOLDER / "DejaVuSans.ttf"), []
    installed = font_manager.findSystemFonts() if lacking else []
    for path in sorted(installed, key=lambda path: ("Bold" in path, path)):
        with suppress(OSError, RuntimeError):  # not every installed file is a font that loads
            if lacking and (left := _without(lacking, Path(path))) != lacking:
                lacking = left
                found.append(path)
    if lacking:
        listed = " ".join(
            f"{character} (U+{ord(character):04X})" for character in sorted(lacking)[:10]
        )
        warnings.warn(f"no installed font has {listed}, so boxes are shown there", stacklevel=2)
    return found


def families_for(text: str) -> list[str]:
    """The fonts that matplotlib should try, in order."""
    families = ["DejaVu Sans"]
    for path in system_fonts_for(text):
        with suppress(NotImplementedError, RuntimeError):  # such as a font of coloured pictures
            font_manager.fontManager.addfont(path)
            families.append(FT2Font(path).family_name)
    return families


def _without(characters: set[str], path: Path) -> set[str]:
    font = FT2Font(str(path))
    return {character for character in characters if not font.get_char_index(ord(character))}

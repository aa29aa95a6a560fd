"""Fonts for the PDF. The system's are used only for characters that ours lack."""

import warnings
from contextlib import suppress
from pathlib import Path

import matplotlib
from matplotlib import font_manager
from matplotlib.ft2font import FT2Font

FOLDER = Path(matplotlib.get_data_path()) / "fonts" / "ttf"


def needs_system_fonts(text: str) -> bool:
    """Typst prints a box for a glyph that no font has, and says nothing. So we warn."""
    wanted = {
        character for character in text if character.isprintable() and not character.isspace()
    }
    missing = lacking = _without(wanted, FOLDER / "DejaVuSans.ttf")
    for path in sorted(font_manager.findSystemFonts()) if missing else ():
        if lacking:
            with suppress(OSError, RuntimeError):  # not every installed file is a font that loads
                lacking = _without(lacking, Path(path))
    if lacking:
        listed = " ".join(
            f"{character} (U+{ord(character):04X})" for character in sorted(lacking)[:10]
        )
        warnings.warn(f"no installed font has {listed}, so the PDF shows boxes there", stacklevel=2)
    return bool(missing)


def _without(characters: set[str], path: Path) -> set[str]:
    font = FT2Font(str(path))
    return {character for character in characters if not font.get_char_index(ord(character))}

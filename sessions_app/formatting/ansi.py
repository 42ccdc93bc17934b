"""Turns terminal output into HTML. Colour codes become CSS classes, and other control sequences are removed."""

import html
from collections.abc import Iterator

from markupsafe import Markup

from sessions_app.lib.escapes import CONTROL, ESCAPE

# A style maps a property ("weight", "line", "fg" or "bg") to its CSS class.
Style = dict[str, str]

RESET_ALL = 0
SETTING_CODES = {1: ("weight", "bold"), 2: ("weight", "dim"), 4: ("line", "underline")}
RESETTING_CODES = {22: "weight", 24: "line", 39: "fg", 49: "bg"}
FOREGROUND_CODES = {*range(30, 39), *range(90, 100)}
BACKGROUND_CODES = {*range(40, 49), *range(100, 108)}
EXTENDED_COLOUR = 8  # the last digit of 38 and 48, which further codes follow
PALETTE_MODE = 5
WHITE = 7


def terminal_html(text: str) -> Markup:
    """Return escaped terminal output, with a span around each coloured or bold part."""
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    parts = []
    style: Style = {}
    position = 0
    for escape in ESCAPE.finditer(text):
        parts.append(_styled(text[position : escape.start()], style))
        position = escape.end()
        is_style_sequence = escape[0].startswith("\x1b[") and escape[0].endswith("m")
        if is_style_sequence:
            _update_style(style, escape[0][2:-1])
    parts.append(_styled(text[position:], style))
    return Markup("".join(parts))


def _styled(text: str, style: Style) -> str:
    escaped = html.escape(CONTROL.sub("", text), quote=False)
    return f'<span class="{" ".join(style.values())}">{escaped}</span>' if style and escaped else escaped


def _update_style(style: Style, parameters: str) -> None:
    """Apply the codes of one escape sequence, such as "1;31" for bold and red."""
    codes = map(_parse_code, parameters.replace(":", ";").split(";"))
    for code in codes:
        if code == RESET_ALL:
            style.clear()
        elif code in SETTING_CODES:
            name, css_class = SETTING_CODES[code]
            style[name] = css_class
        elif code in RESETTING_CODES:
            style.pop(RESETTING_CODES[code], None)
        elif code in FOREGROUND_CODES or code in BACKGROUND_CODES:
            name = "fg" if code in FOREGROUND_CODES else "bg"
            colour = code % 10
            if colour == EXTENDED_COLOUR:
                colour = _read_extended_colour(codes)
            style[name] = f"{name}{colour % 8}"


def _parse_code(text: str) -> int:
    return int(text) if text.isdigit() and len(text) < 4 else RESET_ALL


def _read_extended_colour(codes: Iterator[int]) -> int:
    """Consume the codes that follow 38 or 48, and return the nearest basic colour.

    They are either 5 and an index in the palette of 256 colours, or 2 and the values of red, green and blue.
    """
    if next(codes, 0) != PALETTE_MODE:
        return _nearest_basic_colour(next(codes, 0), next(codes, 0), next(codes, 0))
    index = next(codes, 0)
    if index < 16:  # the basic colours and their bright forms
        return index
    if index > 231:  # shades of grey
        return WHITE
    cube_index = index - 16  # the rest is a cube of 6 × 6 × 6 colours
    return _nearest_basic_colour(cube_index // 36, cube_index // 6 % 6, cube_index % 6)


def _nearest_basic_colour(red: int, green: int, blue: int) -> int:
    """Return the number of the nearest of the eight basic colours. Its three bits mean red, green and blue."""
    threshold = max(red, green, blue) * 0.6
    return sum(1 << bit for bit, value in enumerate((red, green, blue)) if value > threshold)

"""Terminal colours as CSS classes. Every other control sequence is dropped."""

import html
from collections.abc import Iterator

from markupsafe import Markup

from sessions_app.lib.escapes import CONTROL, ESCAPE


def terminal(text: str) -> Markup:
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    pieces: list[str] = []
    style: dict[str, str] = {}
    done = 0
    for escape in [*ESCAPE.finditer(text), None]:
        if plain := html.escape(CONTROL.sub("", text[done : escape.start() if escape else None]), quote=False):
            pieces.append(f'<span class="{" ".join(style.values())}">{plain}</span>' if style else plain)
        if escape:
            done = escape.end()
            if escape[0].startswith("\x1b[") and escape[0].endswith("m"):
                _apply(style, escape[0][2:-1])
    return Markup("".join(pieces))


def _apply(style: dict[str, str], parameters: str) -> None:
    codes = iter(
        int(code) if code.isdigit() and len(code) < 4 else 0 for code in parameters.replace(":", ";").split(";")
    )
    for code in codes:
        if code == 0:
            style.clear()
        elif code in (1, 2, 4):
            style["line" if code == 4 else "weight"] = {1: "bold", 2: "dim", 4: "underline"}[code]
        elif code in (22, 24, 39, 49):
            style.pop({22: "weight", 24: "line", 39: "fg", 49: "bg"}[code], None)
        elif 30 <= code <= 48 or 90 <= code <= 107:
            layer, colour = "fg" if code // 10 in (3, 9) else "bg", code % 10
            style[layer] = f"{layer}{(_extended(codes) if colour == 8 else colour) % 8}"


def _extended(codes: Iterator[int]) -> int:
    """What follows 38 or 48: 5 and an index in the palette, or 2 and red, green and blue."""
    if next(codes, 0) != 5:
        return _nearest(*(next(codes, 0) for _ in "rgb"))
    index = next(codes, 0)
    if index < 16 or index > 231:
        return index if index < 16 else 7
    return _nearest((index - 16) // 36, (index - 16) // 6 % 6, (index - 16) % 6)


def _nearest(*channels: int) -> int:
    """Of the eight basic colours, whose bits are red, green and blue."""
    return sum(1 << bit for bit, value in enumerate(channels) if value > max(channels) * 0.6)

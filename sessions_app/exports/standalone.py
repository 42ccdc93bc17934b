"""Take out of rendered pages whatever needs a server or a script.

Text from logs has its angle brackets escaped, so patterns that start at a tag only ever meet our own markup.
"""

import re

from django.utils.translation import gettext as _

from sessions_app.lib.escapes import CONTROL

GAP = re.compile(r'<button class="gap"[^>]*>([^<]*)</button>')
PICTURES = re.compile(r'(?:<a class="picture"[^>]*><img [^>]*></a>\s*)+')
TIPPED = re.compile(r'<(\w+)([^<>]*?) data-tip="([^"]*)"([^<>]*?)(/?)>')
TAG = re.compile(r"<\w+ [^<>]*>")
ID = re.compile(r' id="([^"]*)"')
LINK = re.compile(r' href="([^"]*)"')
SCRIPTED = re.compile(r' (?:hx-[\w-]+|data-e)="[^"]*"')


def standalone(html: str) -> str:
    html = GAP.sub(lambda gap: _cut(_("Left out: %(what)s") % {"what": gap[1]}), html)
    html = PICTURES.sub(lambda pictures: _cut(_("Pictures are left out.")), html)
    html = TIPPED.sub(_titled, html)
    targets = {f"#{name}" for tag in TAG.findall(html) for name in ID.findall(tag)}

    def link(found: re.Match[str]) -> str:
        return found[0] if found[1] in targets or found[1].startswith(("http://", "https://")) else ""

    return CONTROL.sub("", TAG.sub(lambda tag: SCRIPTED.sub("", LINK.sub(link, tag[0])), html))


def _cut(text: str) -> str:
    return f'<span class="gap">{text}</span>'


def _titled(found: re.Match[str]) -> str:
    """Browsers show an SVG title on hover by themselves."""
    name, before, tip, after, closed = found.groups()
    return f"<{name}{before}{after}><title>{tip}</title>{f'</{name}>' if closed else ''}"

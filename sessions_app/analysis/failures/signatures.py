"""Take out of an error's line whatever differs from one time to the next: paths, ports, numbers and ids."""

import re

MAX_SIGNATURE_LENGTH = 200
# Chinese has no spaces, so a path also ends at Chinese punctuation.
_PATH_CHARACTER = r"""[^\s'"`“”‘’<>|,;:()\[\]{}，。：；！？（）、]"""
_ASCII_PART = r"[A-Za-z0-9_.@~$%+*-]"
_EXTENSION = r"\.(?!(?:com|org|net|io|cn|dev|ai|local|internal)\b)[a-z][a-z0-9]{0,5}"

# What a shell puts before its own messages, such as "/bin/bash: line 1: " or "zsh:1: ".
SHELL_PREFIX = re.compile(
    r"^(?:\S{0,60}\b(?:ba|z|da|k)?sh(?:\.exe)?|\(eval\))(?=[:：])[:：] ?(?:-c: |eval: )?"
    r"(?:(?:line |行 |第 ?)?\d+(?: ?行)?[:：] ?)?"
)
REPLACEMENTS = tuple(
    (re.compile(pattern, re.A), replacement)
    for pattern, replacement in (
        (r"^\[?\d{4}[-/]\d\d[-/]\d\d[T ][\d:.,]+(?:Z|[+-][\d:]+)?\]? *", ""),
        (r"\b[a-z]{2,10}://(?:[^\s/@]{1,200}@)?([\w.-]+)[^\s'\"<>)，。]*", r"\1"),
        (r"""(['"`])(?:[^'"`\s]{0,200}[/\\])[^'"`]{0,300}\1""", r"\1<path>\1"),
        (r"“[^”]{0,200}[/\\][^”]{0,300}”", "“<path>”"),
        (r"‘[^’]{0,200}[/\\][^’]{0,300}’", "‘<path>’"),
        # A folder's name may have one space in it, as in C:\Program Files\app.
        (
            rf"(?:\b[A-Za-z]:|(?<!{_ASCII_PART}){_ASCII_PART}*)[/\\]{_PATH_CHARACTER}+"
            rf"(?: [A-Z]{_PATH_CHARACTER}{{0,40}}[/\\]{_PATH_CHARACTER}*)*(?<!\.)",
            "<path>",
        ),
        (rf"(?<![\w.-])[\w-]+(?:\.[\w-]+){{0,2}}?{_EXTENSION}(?![\w(-]|\.\w)", "<path>"),
        (r"(<path>|\]):\d+(?::\d+)?|(<path>)\(\d+,\d+\)", r"\1\2"),
        (r"\b(branch|ref|container|pod) (?:named )?'[^']{1,100}'|\b(current branch) \S+", r"\1\2 <name>"),
        (r"\b[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}\b|\b0x[0-9a-fA-F]+\b", "<id>"),
        (r"\b(?=[a-f]*\d)(?=\d*[a-f])[0-9a-f]{7,}\b|\b(?=\w*\d[A-Za-z]+\d)\w{8,}|\b(?=\w*\d)\w{16,}", "<id>"),
        (r"\b(ID|id)(:? )(?=[A-Za-z_-]*\d)[\w-]+", r"\1\2<id>"),
        # These numbers say which error it is, so they stay.
        (
            r"(?i)(\b(?:errno|winerror|os error|http|status(?: code)?|returned error):? \d+)"
            r"|(?<![A-Za-z\d])v?\d++(?!(?-i:[A-Z][a-z]{2}))(?:[.,:]\d+)*",
            lambda found: found[1] or "<n>",
        ),
    )
)


def signature_of(line: str) -> str:
    """Return the line in a form that is equal for every occurrence of the same error."""
    text = SHELL_PREFIX.sub("", line)
    for pattern, replacement in REPLACEMENTS:
        text = pattern.sub(replacement, text)
    text = " ".join(text.split()).rstrip(":： ")
    return text if len(text) <= MAX_SIGNATURE_LENGTH else text[:MAX_SIGNATURE_LENGTH] + "…"

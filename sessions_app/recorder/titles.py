"""Remove markup from a prompt or a title, so that it can name a session."""

import re

MAX_INPUT_LENGTH = 2000  # characters; a title shows far fewer
MAX_LEADING_BLOCKS = 20
MIN_OPENING_LENGTH = 20  # characters

TAG_NAME = r"[A-Za-z][\w:-]{0,60}"
ATTRIBUTES = r"(?:\s[^<>]{0,300})?"
OPENING_TAG = re.compile(rf"<({TAG_NAME}){ATTRIBUTES}>")
TAG = re.compile(rf"</?({TAG_NAME}){ATTRIBUTES}/?>")
FENCE = "```"
SLASH_COMMAND = re.compile(r"/([A-Za-z][\w:-]*)(?:\s+|$)", re.ASCII)
# These are not slash commands: "/tmp is full" begins with a path.
ROOT_FOLDERS = {"api", "bin", "dev", "etc", "home", "lib", "mnt", "opt", "proc", "root", "srv", "tmp", "usr", "var"}

HEADING = re.compile(r"^#{1,6}[ \t]", re.MULTILINE)
PLACEHOLDER = re.compile(
    r"\[(?:image|pasted (?:text|content|image))(?:[ :#][^\[\]\n]{0,300})?\](?!\()"  # [Image #1]
    r"|!\[[^\[\]\n]{0,200}\]\([^()\n]{0,500}\)"  # a Markdown picture
    r"|<!--.{0,500}?-->",
    re.IGNORECASE | re.DOTALL,
)
LINE_MARKS = re.compile(
    r"^[ \t]{0,8}(?:"
    r"```.*|[-=*_]{3,}[ \t\r]*$"  # a fence, a rule or an underline
    r"|(?:>[ \t]?)+"  # a quotation
    r"|#{1,6}[ \t]+|#{2,6}"  # a heading
    r"|[-*+][ \t]+(?:\[[ xX]\][ \t]+)?"  # an item of a list, or a task
    r")",
    re.MULTILINE,
)
# Each has one group, the text to keep. Code comes first, because the marks inside it are text.
INLINE_MARKS = re.compile(
    r"`{1,3}([^`\n]{1,500})`{1,3}"
    r"|\[([^\[\]\n]{1,200})\]\([^()\s]{0,500}[/.#][^()\s]{0,500}\)"  # a link
    r"|(?<![A-Za-z0-9/*])\*{2,3}([^\s*/][^*\n]{0,300})\*{2,3}"  # bold, but not a glob such as **/x
    r"|(?<![^\s(])\*([^\s*./][^*\n]{0,300})(?<![\s/.])\*(?![\w*])"  # italic, but not a multiplication
    r"|(?<!\S)_{1,2}([^\s_]{1,60} [^_\n]{1,300})(?<!\s)_{1,2}(?!\w)"  # emphasis on several words, so not __init__
    r"|~~([^~\n]{1,300})~~"
)


def plain_words(text: str) -> str:
    """Return the text on one line and without markup. It is blank for a bare slash command or a picture."""
    text = _skip_leading_blocks(text.strip())[:MAX_INPUT_LENGTH]
    text = PLACEHOLDER.sub(" ", text).strip()
    if command := _match_slash_command(text):
        text = text[command.end() :]
    text = _opening_section(text)
    lowered = text.lower()
    # A tag that is never closed, as in List<String>, is part of the sentence.
    text = TAG.sub(lambda tag: " " if f"</{tag[1].lower()}>" in lowered else tag[0], text)
    text = INLINE_MARKS.sub(_inner_text, LINE_MARKS.sub("", text))
    return " ".join(text.split())


def is_command_with_option(text: str) -> bool:
    """Return whether the text is a slash command with at most one short argument, such as `/model opus`."""
    command = _match_slash_command(text)
    if not command:
        return False
    arguments = text[command.end() : MAX_INPUT_LENGTH]
    return arguments.isascii() and len(arguments.split()) < 2


def _match_slash_command(text: str) -> re.Match[str] | None:
    """Match the slash command at the start of the text, unless it is really a path."""
    command = SLASH_COMMAND.match(text)
    return command if command and command[1] not in ROOT_FOLDERS else None


def _opening_section(text: str) -> str:
    """Return a Markdown document up to its second heading, or up to a later one if that would be too short."""
    starts = [heading.start() for heading in HEADING.finditer(text)]
    end = next((start for start in starts[1:] if start >= MIN_OPENING_LENGTH), len(text))
    return text[:end]


def _inner_text(marked: re.Match[str]) -> str:
    """Return the text inside a match of INLINE_MARKS."""
    is_code = marked.lastindex == 1
    inner = marked[marked.lastindex or 0]
    return inner if is_code else inner.replace("`", "")


def _skip_leading_blocks(text: str) -> str:
    """Return the text after any leading code blocks and tagged blocks.

    If nothing follows a block, return its content.
    """
    for _ in range(MAX_LEADING_BLOCKS):
        if tag := OPENING_TAG.match(text):
            opening, closing = tag[0], f"</{tag[1]}>"
        elif text.startswith(FENCE):
            opening, closing = text[: text.find("\n") + 1] or FENCE, FENCE
        else:
            break
        inside, closed, after = text[len(opening) :].partition(closing)
        if not closed and not inside.startswith(("\n", "\r")):
            break
        text = after.strip() or inside.strip()
    return text

import io
import re
from pathlib import Path

from babel.messages import mofile, pofile
from babel.messages.extract import extract_from_dir

ROOT = Path(__file__).parents[2]
CATALOGUE = ROOT / "sessions_app/locale/zh_Hans/LC_MESSAGES/django.po"
METHODS = [("**.py", "python"), ("**.html", "jinja2")]


def load_catalogue():
    with CATALOGUE.open("rb") as file:
        return pofile.read_po(file)


def singular(text):
    return text if isinstance(text, str) else text[0]


def test_every_string_is_translated_and_none_is_left_over():
    folders = [ROOT / name for name in ("dshviz", "sessions_app", "templates")]
    keywords = {
        "_": None,
        "N_": None,
        "gettext": None,
        "gettext_lazy": None,
        "gettext_noop": None,
        "ngettext": (1, 2),
        "pgettext": ((1, "c"), 2),
    }
    options = {"**.html": {"silent": "false"}}
    used = {
        (context, singular(text))
        for folder in folders
        for _, _, text, _, context in extract_from_dir(folder, METHODS, options, keywords)
    }
    translated = {
        (message.context, singular(message.id))
        for message in load_catalogue()
        if message.id and singular(message.string)
    }
    assert (used - translated, translated - used) == (set(), set())


def test_translations_keep_their_placeholders():
    def placeholders(text):
        return set(re.findall(r"%\(\w+\)\w", text if isinstance(text, str) else text[-1]))

    assert [
        message.id
        for message in load_catalogue()
        if message.id and placeholders(message.id) != placeholders(message.string)
    ] == []


def test_the_compiled_catalogue_is_current():
    def strings(file):
        return {
            (message.context, message.id if isinstance(message.id, str) else message.id[0]): message.string
            for message in mofile.read_mo(file)
            if message.id
        }

    compiled = io.BytesIO()
    mofile.write_mo(compiled, load_catalogue())
    assert strings(io.BytesIO(CATALOGUE.with_suffix(".mo").read_bytes())) == strings(io.BytesIO(compiled.getvalue()))

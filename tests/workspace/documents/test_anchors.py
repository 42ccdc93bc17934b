import random
import re
from pathlib import Path

import pytest

from dshviz.workspace.documents import anchors, store
from dshviz.workspace.documents.text_edit import TextEdit
from dshviz.workspace.errors import ConflictError, WorkspaceError

INTRO = "Residents collect their parcels from the lobby.\n\n"
OUTRO = "\n\nThe caretaker empties every door on Sundays.\n"
RULE = "A code opens one door and then expires."


def follow(marked, new):
    """Return the new text with « and » around the range that `marked` has them around, or None if it is lost."""
    found = TextEdit(re.sub("[«»]", "", marked), new).follow(marked.index("«"), marked.index("»") - 1)
    return found and f"{new[: found[0]]}«{new[found[0] : found[1]]}»{new[found[1] :]}"


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (f"«{RULE}»", f"A new line.\n\n«{RULE}»"),
        (f"«{RULE}»", f"A courier rings. «{RULE}» Nobody reuses it."),
        (f"«{RULE}»", "«A code opens one door, within a day or two, and then expires.»"),
        (f"«{RULE}»", "«Each code opens one door and then lapses.»"),
        (f"«{RULE}»", "«A code opens one door»"),
        ("Wait «three days» at most.", "Wait «five days» at most."),
        ("Wait «three days» at most.", "Wait «three days» at most, or three days more."),
        ("Use the «lock»er here.", "Now use the «lock»er here."),
        ("Use the «colour» red.", "Use the «color» red."),
        ("柜门应在«两秒内打开»。", "😀输入取件码后，柜门应在«两秒内自动打开»。"),
        ("- same\n- «same»\n- last", "- first\n- same\n- «same»\n- last"),
        ("«Door 1 is small.»\nDoor 2 is small.", "Door 2 is small.\n«Door 1 is small.»"),
        (f"«{RULE}»", "«A code opens one\ndoor and then\nexpires.»"),
    ],
)
def test_an_anchor_follows_an_edit(old, new):
    assert follow(INTRO + old + OUTRO, re.sub("[«»]", "", INTRO + new + OUTRO)) == INTRO + new + OUTRO


@pytest.mark.parametrize("moved", [RULE, "A code opens one door and soon expires."])
def test_an_anchor_follows_text_that_moved(moved):
    middle = "".join(f"Paragraph {number} stays where it is.\n\n" for number in range(50))
    assert follow(f"«{RULE}»\n\n{middle}", f"{middle}{moved}\n") == f"{middle}«{moved}»\n"


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (f"«{RULE}»", ""),
        (f"«{RULE}»", "Payment is taken at the end of a month."),
        ("«柜门应在两秒内打开。»", "费用在每个月底结算。"),
        (f"{RULE}\n\nIn other words:\n\n«{RULE}»", f"{RULE}\n\nIn other words:"),
        ("«Door 1 is small.»\nDoor 2 is small.", "Door 2 is small."),
    ],
)
def test_an_anchor_is_lost_with_its_text(old, new):
    assert follow(INTRO + old + OUTRO, INTRO + new + OUTRO) is None


def random_sentence(rng, is_chinese):
    if is_chinese:
        return "".join(chr(0x4E00 + rng.randrange(400)) for _ in range(rng.randint(15, 40))) + rng.choice("。😀")
    words = [rng.choice(["the", "a", "of"]) if rng.random() < 0.3 else random_word(rng) for _ in range(14)]
    return " ".join(words) + "."


def random_word(rng):
    return "".join(rng.choices("aeilnorst", k=rng.randint(3, 7)))


@pytest.mark.parametrize("seed", range(40))
def test_anchors_stay_on_their_sentences_through_random_edits(seed):
    rng = random.Random(seed)
    is_chinese = seed % 2
    sentences = [[random_sentence(rng, is_chinese), rng.choice([" ", "\n", "\n\n"])] for _ in range(40)]
    old = "".join(map("".join, sentences))
    tracked = [(sentence, old.index(sentence[0]), len(sentence[0])) for sentence in sentences]
    for sentence in rng.sample(sentences, 12):
        action = rng.choice(["insert", "delete", "move", "widen"])
        if action in ("delete", "move"):
            sentences.remove(sentence)
        if action in ("insert", "move"):
            added = sentence if action == "move" else [random_sentence(rng, is_chinese), "\n\n"]
            sentences.insert(rng.randint(0, len(sentences)), added)
        if action == "widen":
            middle = 7 if is_chinese else sentence[0].index(" ", 15)
            sentence[0] = f"{sentence[0][:middle]} inserted{sentence[0][middle:]}"
    new = "".join(map("".join, sentences))
    edit = TextEdit(old, new)
    found = [edit.follow(start, start + length) for _, start, length in tracked]
    assert [place and new[slice(*place)] for place in found] == [
        sentence[0] if sentence in sentences else None for sentence, _, _ in tracked
    ]


@pytest.fixture
def anchor(write_document):
    document = write_document(INTRO + RULE + OUTRO)
    return anchors.place(document, document.hash, len(INTRO), len(INTRO + RULE))


def edit_outside(anchor, text):
    Path(anchor.document.path).write_bytes(text.encode())
    store.refresh(anchor.document)
    anchor.refresh_from_db()


def test_an_anchor_keeps_its_quote_and_32_characters_on_either_side(anchor):
    assert (anchor.before, anchor.quote, anchor.after) == (INTRO[-32:], RULE, OUTRO[:32])


def test_saving_moves_anchors(anchor):
    store.save(anchor.document, f"😀 {anchor.document.text}", anchor.document.hash)
    anchor.refresh_from_db()
    assert (anchor.start, anchor.quote) == (len(INTRO) + 2, RULE)


@pytest.mark.parametrize("without", [INTRO + OUTRO, ""])
def test_a_lost_anchor_comes_back_with_its_text(anchor, without):
    edit_outside(anchor, without)
    assert (anchor.is_lost, anchor.quote) == (True, RULE)
    edit_outside(anchor, f"Title\n\n{INTRO}{RULE}{OUTRO}")
    assert (anchor.is_lost, anchor.start) == (False, len(INTRO) + 7)


def test_a_lost_anchor_does_not_take_a_copy_that_was_there_before(anchor):
    copy = f"\nAs the sign by the stairs says: {RULE} Ask if you need another one.\n"
    for text in (INTRO + RULE + OUTRO + copy, INTRO + OUTRO + copy, f"Title\n\n{INTRO}{OUTRO}{copy}"):
        edit_outside(anchor, text)
    assert anchor.is_lost


def test_a_lost_anchor_can_be_placed_again(anchor):
    edit_outside(anchor, INTRO)
    placed = anchors.place(anchor.document, store.text_hash(INTRO), 0, 9, anchor)
    assert (placed.id, placed.quote, placed.is_lost) == (anchor.id, "Residents", False)


def test_a_range_of_an_older_text_is_refused(anchor):
    with pytest.raises(ConflictError):
        anchors.place(anchor.document, store.text_hash("older"), 0, 5)


@pytest.mark.parametrize(("start", "end"), [(-1, 4), (4, 4), (5, 2), (0, 10_000), (9, 10)])
def test_a_range_without_text_is_refused(anchor, start, end):
    with pytest.raises(WorkspaceError, match="Select some text"):
        anchors.place(anchor.document, anchor.document.hash, start, end)

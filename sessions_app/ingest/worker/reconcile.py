"""Decide what to do with a log that differs from the kept text of its session, so that no message is lost."""

from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from sessions_app.agents import SOURCES
from sessions_app.db.archive import Archive
from sessions_app.db.batches import BRANCH_FACT, Checkpoint
from sessions_app.ingest.worker.merging import Addition, find_additions
from sessions_app.ingest.worker.outline import Outline
from sessions_app.transcript import Kind


class KeptText:
    """The kept text of a session or of one of its branches."""

    def __init__(self, source: str, key: str, archive: Archive) -> None:
        self.key = key
        self.archive = archive
        self.checkpoint: Checkpoint = archive.load_checkpoint()
        read = partial(archive.text, self.checkpoint.revision, 0, self.checkpoint.size)
        self.outline = Outline(source, self.checkpoint.facts, read)

    @property
    def shared_count(self) -> int:
        """How many of its first messages a branch shares with its parent."""
        return int(self.checkpoint.facts.get(BRANCH_FACT, {}).get("shared", 0))


class Replace:
    """The log has all that was kept, so its text becomes the session's."""


@dataclass
class Merge:
    """The kept text stays, and gets these additions. There may be none."""

    additions: list[Addition]


@dataclass
class Diverge:
    """The log becomes a branch, which shares this many first messages with the kept text."""

    shared_count: int


class MessageMatch(NamedTuple):
    """The keys of the messages of a kept text and of a new one."""

    kept: list[int]
    new: list[int]

    @property
    def is_known(self) -> list[bool]:
        """For each new message, whether the kept text has it."""
        kept = set(self.kept)
        return [key in kept for key in self.new]


class Reconciler:
    """Compares one log with all kept texts that have its id."""

    def __init__(self, new: Outline, generation: int, family: list[KeptText]) -> None:
        self.new = new
        self.generation = generation
        self.family = family

    def closest(self, preferred: KeptText) -> KeptText:
        """Return the kept text that shares the most messages with the log."""
        if len(self.family) == 1:
            return preferred
        return max(self.family, key=lambda kept: (self._closeness(kept), kept is preferred))

    def decide(self, kept: KeptText, *, is_same_path: bool) -> Replace | Merge | Diverge:
        """Return what to do with the log, given the kept text that is closest to it."""
        is_same_format = self.generation == kept.checkpoint.generation
        has_new_records = not self.new.positions.keys() <= kept.outline.positions.keys()
        if is_same_format and not has_new_records:
            return Merge([])
        match = self._match(kept)
        in_each_text = [match.is_known, *(self._known_to_relative(text) for text in self.family if text is not kept)]
        known = [any(flags) for flags in zip(*in_each_text, strict=True)]
        is_newer = self.generation > kept.checkpoint.generation
        is_preferred = is_newer or (is_same_format and (is_same_path or not all(known) or self._has_all_records(kept)))
        if is_preferred and known == match.is_known and self._can_replace(kept, match):
            return Replace()
        if not is_same_format:
            return self._decide_for_other_format(known, is_newer=is_newer)
        may_be_undo = is_same_path and SOURCES[self.new.source].deletes_undone_turns
        if not may_be_undo and self._has_diverged(kept, match, known):
            return Diverge(known.index(False))
        if not may_be_undo and all(known) and not self._has_last_message(match):
            return Merge([])
        additions = find_additions(kept.outline, self.new, known)
        if BRANCH_FACT in kept.checkpoint.facts:  # the shared part of a branch must stay as it is
            additions = [Addition(addition.indexes, len(kept.outline.entries)) for addition in additions]
        return Merge(additions)

    def _closeness(self, kept: KeptText) -> tuple[int, int]:
        """Return the number of shared messages, and a number that lets a parent win a tie with its branch."""
        match = self._match(kept)
        return sum(match.is_known), -kept.shared_count

    def _match(self, kept: KeptText) -> MessageMatch:
        """Return the keys of both texts' messages. Another format can give the same message another time."""
        if self.generation == kept.checkpoint.generation:
            return _match_in_one_format(kept.outline, self.new)
        return MessageMatch(kept.outline.message_keys(with_times=False), self.new.message_keys(with_times=False))

    def _known_to_relative(self, relative: KeptText) -> list[bool]:
        """Return for each new message whether another branch has it. A reply counts only together with its prompt."""
        flags = []
        has_prompt = True
        for message, is_known in zip(self.new.messages, self._match(relative).is_known, strict=True):
            if message.kind == Kind.PROMPT:
                has_prompt = is_known
            flags.append(is_known and (has_prompt or message.kind != Kind.REPLY))
        return flags

    def _has_all_records(self, kept: KeptText) -> bool:
        return kept.outline.positions.keys() <= self.new.positions.keys()

    def _has_last_message(self, match: MessageMatch) -> bool:
        return not match.kept or match.kept[-1] in match.new

    def _can_replace(self, kept: KeptText, match: MessageMatch) -> bool:
        """Return whether nothing that can be read now would be lost, or be counted twice, with the log's text."""
        if match.kept[: kept.shared_count] != match.new[: kept.shared_count]:
            return False
        new_keys = set(match.new)
        pairs = zip(kept.outline.messages, match.kept, strict=True)
        lost_kinds = {message.kind for message, key in pairs if key not in new_keys}
        if self.generation > kept.checkpoint.generation:  # another format may spell the same call differently
            return lost_kinds <= {Kind.CALL}
        is_intact = not self.new.is_damaged and self.new.result_count >= kept.outline.result_count
        return not lost_kinds and (is_intact or self._has_all_records(kept))

    def _decide_for_other_format(self, known: list[bool], *, is_newer: bool) -> Merge | Diverge:
        """Two formats cannot be mixed in one text, so the log is a branch if it has a prompt of its own."""
        last_known = max((index for index, is_known in enumerate(known) if is_known), default=-1)
        for index, message in enumerate(self.new.messages):
            # An older format can hold unmarked copies of another session, so it must show that it went on.
            went_on = index > last_known and message.time
            if message.kind == Kind.PROMPT and not known[index] and (is_newer or went_on):
                return Diverge(index)
        return Merge([])

    def _has_diverged(self, kept: KeptText, match: MessageMatch, known: list[bool]) -> bool:
        """Return whether both texts have messages of their own after a shared start, and no damage explains that."""
        if all(known):
            return False
        shared_count = known.index(False)
        # A prompt that is rewritten in its place keeps its reply. Any other shared message ties the texts together.
        later = zip(self.new.messages[shared_count:], known[shared_count:], strict=True)
        if any(is_known and message.kind != Kind.REPLY for message, is_known in later):
            return False
        new_start = set(match.new[:shared_count])
        kept_shared_count = max((count for count, key in enumerate(match.kept, 1) if key in new_start), default=0)
        if set(match.kept[kept_shared_count:]) <= set(match.new):
            return False
        if shared_count == 0:
            is_damaged = kept.outline.is_damaged or self.new.is_damaged
            return not is_damaged and _overlap_in_time(kept.outline, self.new)
        return not (_is_damaged_after(self.new, shared_count) or _is_damaged_after(kept.outline, kept_shared_count))


def _is_damaged_after(outline: Outline, message_count: int) -> bool:
    """Return whether there is damage between this many first messages and the next one."""
    start = outline.messages[message_count - 1].line if message_count else 0
    end = outline.messages[message_count].line
    return any(entry.digest is None and start < entry.line <= end for entry in outline.entries)


def _match_in_one_format(kept: Outline, new: Outline) -> MessageMatch:
    """Match messages by their text and, if all have one, their time."""
    with_times = all(message.time for outline in (kept, new) for message in outline.messages)
    match = MessageMatch(kept.message_keys(with_times=with_times), new.message_keys(with_times=with_times))
    shared_lines = {entry.line for entry in new.entries if entry.digest in kept.positions}
    follows_new_prompt = False
    for index, (message, is_known) in enumerate(zip(new.messages, match.is_known, strict=True)):
        if message.kind == Kind.PROMPT:
            follows_new_prompt = not is_known
        elif follows_new_prompt and message.line not in shared_lines:
            # An equal answer to a different prompt is another message.
            match.new[index] = hash((match.new[index], message.line))
    return match


def _overlap_in_time(one: Outline, other: Outline) -> bool:
    """Return whether neither text's messages all come after those of the other."""
    times = [[message.time for message in outline.messages if message.time] for outline in (one, other)]
    return all(times) and max(map(min, times)) <= min(map(max, times))


def find_lost_records(kept: Outline, dropped: Outline) -> list[Addition]:
    """Return the lines of an earlier revision that must come back, because they hold prompts or replies."""
    if not dropped.messages:
        return []
    kept_texts = {message.digest for message in kept.messages}
    known = _match_in_one_format(kept, dropped).is_known
    # A migration can change times, so the text alone decides whether anything was lost.
    is_lost = any(message.kind != Kind.CALL and message.digest not in kept_texts for message in dropped.messages)
    # A revision is still whole, and shares records with the next one, if the import that replaced it was interrupted.
    is_whole = not kept.positions.keys().isdisjoint(dropped.positions)
    return find_additions(kept, dropped, known) if is_lost or (is_whole and not all(known)) else []

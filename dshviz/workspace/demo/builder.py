"""Store finished discussions and proposals, as Codex would have left them, without running Codex."""

from pathlib import Path

from dshviz.workspace.codex.items import ItemKind, ItemStatus
from dshviz.workspace.codex.threads import Permissions
from dshviz.workspace.demo.codex_log import MODEL, CodexLog, ShellCommand
from dshviz.workspace.documents import anchors
from dshviz.workspace.documents.text_edit import Range
from dshviz.workspace.documents.versions import keep_version
from dshviz.workspace.models import CodexRun, Discussion, Document, Node, Proposal, ReferenceKind, RunState
from dshviz.workspace.references import sources
from sessions_app.lib.durations import MINUTE

PAUSE_MS = 3 * MINUTE


def range_of(document: Document, quote: str) -> Range:
    start = document.text.index(quote)
    return start, start + len(quote)


class DiscussionBuilder:
    def __init__(self, document: Document, cwd: str, at: int) -> None:
        self.document = document
        self.cwd = cwd
        self.now = at
        self.logs: dict[str, CodexLog] = {}

    def discussion(self, quote: str) -> Discussion:
        anchor = anchors.place(self.document, self.document.hash, *range_of(self.document, quote))
        return Discussion.objects.create(document=self.document, anchor=anchor)

    def ask(
        self, about: Discussion | Node, question: str, answer: str, label: str = "", command: ShellCommand | None = None
    ) -> Node:
        """Add a first question to a discussion, or a follow-up to a node."""
        discussion, parent = (about.discussion, about) if isinstance(about, Node) else (about, None)
        # Only a node's first child goes on in its thread.
        log = self.logs[parent.run.thread_id] if parent and not parent.children.exists() else self._new_log()
        run = self._run(log, question, answer, Permissions.ASK, command)
        return Node.objects.create(discussion=discussion, parent=parent, question=question, label=label, run=run)

    def propose(self, node: Node, instruction: str, title: str, quote: str, replacement: str) -> Proposal:
        start, end = range_of(self.document, quote)
        run = self._run(self._new_log(), instruction, replacement, Permissions.READ_ONLY)
        proposal = Proposal.objects.create(
            document=self.document,
            node=node,
            run=run,
            title=title,
            instruction=instruction,
            base=keep_version(self.document.text),
            start=start,
            end=end,
            replacement=replacement,
            created_at=run.started_at,
        )
        answer = sources.from_message(node, ReferenceKind.ANSWER)
        answer.save()
        proposal.references.add(answer)
        return proposal

    def save_logs(self, home: Path) -> None:
        for log in self.logs.values():
            log.save(home)

    def _new_log(self) -> CodexLog:
        log = CodexLog(self.cwd, self.now)
        self.logs[log.thread_id] = log
        return log

    def _run(
        self, log: CodexLog, prompt: str, answer: str, permissions: Permissions, command: ShellCommand | None = None
    ) -> CodexRun:
        turn_id = log.add_turn(self.now, prompt, answer, command)
        # The run has no checkpoint, because the user's own Codex does not know this thread.
        run = CodexRun.objects.create(
            folder=self.document.folder,
            document=self.document,
            state=RunState.COMPLETED,
            started_at=self.now,
            ended_at=log.now,
            model=MODEL,
            permissions=permissions,
            thread_id=log.thread_id,
            turn_id=turn_id,
            answer=answer,
        )
        done = {"number": 1, "status": ItemStatus.DONE, "detail": {}}
        if command:
            run.items.create(key="command", kind=ItemKind.COMMAND, title=command.command, text=command.output, **done)
        run.items.create(key="answer", kind=ItemKind.MESSAGE, text=answer, **done)
        self.now += PAUSE_MS
        return run

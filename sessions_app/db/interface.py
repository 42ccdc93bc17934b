"""What a database must provide. Everything else goes through the ORM, or through the SQL in `db/sql/`."""

from collections.abc import Collection, Hashable, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from enum import Enum, auto
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

from django.core.management import CommandError

from sessions_app.db.batches import Batch, StoreAddress
from sessions_app.db.rows import RowValues

if TYPE_CHECKING:
    from sessions_app.analysis.masking.masker import Masker

Parameters = Sequence[object] | Mapping[str, object]


class StoreError(CommandError):
    """The store cannot be used. The message names it and says why."""


class ErrorKind(Enum):
    UNREACHABLE = auto()  # the server is down or refuses the connection
    DEADLOCK = auto()  # two transactions waited for each other, so this one was rolled back
    REFUSED_VALUE = auto()  # a value does not fit its column or its index
    OTHER = auto()


class Candidate(NamedTuple):
    """An event that may match a search. Its text has not been checked yet."""

    id: int
    kind: str
    group: str
    time: int | None
    label: str
    body: bytes


class Database(Protocol):
    """Opens and maintains the store."""

    ERRORS: tuple[type[Exception], ...]  # what the driver raises when Django is bypassed
    RESTORE_ADVICE: str

    def store_address(self) -> StoreAddress: ...

    def data_folder(self) -> Path:
        """Return the folder for this machine's own files, such as caches and unpacked archives."""

    def prepare_store(self) -> Path | None:
        """Create the store, or migrate it to this release. Return the backup if one was made first."""

    def is_read_only(self) -> bool: ...

    def upgrade_backups(self) -> list[Path]: ...

    def write_backup(self, target: Path, other_databases: Iterable[Path] = ()) -> None:
        """Write a consistent copy of the store, even during an import."""

    def erase_free_space(self) -> None:
        """Clear the space that deleted rows have left."""

    def error_kind(self, error: Exception) -> ErrorKind: ...

    def explain_failure(self, error: Exception) -> str:
        """Return a message with advice for a database error."""

    def store_version(self) -> Hashable | None:
        """Return a value that changes with every commit from any process, or None inside a transaction."""

    def prepare_fork(self) -> None:
        """Close whatever a forked process must not inherit."""


class Statements(Protocol):
    """Runs the SQL in `db/sql/`, and supplies what cannot be written in one way for both databases."""

    def execute(self, statement: str, parameters: Parameters = ()) -> list[Any]:
        """Run a statement, and return its rows."""

    def execute_many(self, statement: str, rows: Iterable[Sequence[object]]) -> None: ...

    def insert_rows(
        self, table: str, columns: Sequence[str], session_id: int, rows: Iterable[RowValues], unique: Sequence[str] = ()
    ) -> None:
        """Insert rows of one session. The event numbers in their id columns become row ids.

        With `unique`, a row replaces the stored one that has the same values in those columns.
        """

    def in_ids(self, ids: Iterable[int]) -> tuple[str, object]:
        """Return the SQL for `IN (ids)` with its one parameter. There is no limit to the number of ids."""

    def value_by_id(self, column: str, values: Mapping[int, int]) -> tuple[str, list[Any]]:
        """Return the ORM's SQL and parameters that look up a column in a mapping, or give NULL."""


class Locks(Protocol):
    """Keeps writers apart, in all threads and processes that use the store."""

    MAX_LOCKED_SESSIONS: int  # in one call of `lock_sessions`

    def writer_lock(self) -> AbstractContextManager[object]:
        """Wait until nothing is being imported, and keep it so."""

    def import_lock(self) -> AbstractContextManager[object]:
        """Keep out the holder of `writer_lock`. Other imports may run at the same time if the database can do that."""

    def lock_sessions(self, names: Collection[str], *, wait: bool = True) -> AbstractContextManager[Collection[str]]:
        """Keep other imports away from these sessions, and give the names that were locked.

        The caller holds `import_lock`, and no other session's lock. Without `wait`, busy sessions are left out.
        """


class Snapshots(Protocol):
    """Reads the store as it is at one moment."""

    def read_transaction(self) -> AbstractContextManager[None]:
        """Make all reads in the block see the same moment. It blocks no writer."""

    def mask_reads(self, masker: "Masker") -> None:
        """Mask every read on this connection until the current read transaction ends. Call it only inside one."""


class SearchIndex(Protocol):
    """Proposes the events that may match a search. It may also propose events that no longer have a word."""

    def add_batches(self, batches: Iterable[tuple[int, Batch]]) -> None:
        """Add the words of these (session id, batch) pairs. Call it last in a transaction."""

    def remove_session(self, session_id: int) -> None:
        """Remove every entry that a session has ever had, and the words that only it had."""

    def words_matching(self, pattern: str) -> list[str]:
        """Return the words that match a pattern of letters and digits. A `*` at either end matches any text."""

    def events_with_any(self, words: Sequence[str], first: int, last: int) -> set[int]:
        """Return the ids, from `first` to `last`, of the events that are listed for any of these words."""

    def events_of_kinds(
        self, kinds: Collection[str], first: int, last: int, among: Sequence[int] | None = None
    ) -> Iterator[Candidate]:
        """Yield the events of these kinds with ids from `first` to `last`, or with ids in `among` if it is given.

        They come in order, and little more is read than the caller asks for.
        """

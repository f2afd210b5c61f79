"""What the service must not forget, in one SQLite file: how far it has read, the records of recent runs,
what it has said about each run, and the alerts not yet delivered. A commit saves all four or none.
"""

import os
import sqlite3
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from tracetui.model import TraceError

VERSION = 1
REMEMBERED = 100_000
"""How many runs' alerts are remembered, so that a run written twice does not page twice."""

_APPLICATION = int.from_bytes(b"ttui")
_SCHEMA = f"""
PRAGMA auto_vacuum = FULL;
BEGIN;
PRAGMA application_id = {_APPLICATION};
PRAGMA user_version = {VERSION};
CREATE TABLE checkpoint (id INTEGER PRIMARY KEY, body TEXT NOT NULL);
CREATE TABLE records (id INTEGER PRIMARY KEY, about TEXT, body BLOB NOT NULL);
CREATE TABLE runs (trace_id BLOB UNIQUE NOT NULL, key BLOB NOT NULL, digest TEXT NOT NULL, dropped INTEGER);
CREATE TABLE incidents (key BLOB UNIQUE NOT NULL, revision INTEGER NOT NULL);
CREATE TABLE outbox (
    id INTEGER PRIMARY KEY, key BLOB NOT NULL, body TEXT NOT NULL, failures INTEGER, due REAL
);
CREATE INDEX outbox_by_key ON outbox (key, id);
CREATE INDEX outbox_in_turn ON outbox (failures > 0, due);
COMMIT;
"""


class Known(NamedTuple):
    """What is remembered of a run after its records have gone."""

    key: str = ""
    digest: str = ""
    """Of its latest alert; empty if it has had none."""
    dropped: bool = False
    """Some of its records were dropped from the spool."""


class Letter(NamedTuple):
    """An alert that `--exec` has not yet accepted."""

    id: int
    key: str
    body: str
    failures: int


class State:
    """With no path it lives in an unlinked file, and ends with the process."""

    def __init__(self, path: str | None = None) -> None:
        self.durable = path is not None
        if path is not None:
            os.close(os.open(path, os.O_RDWR | os.O_CREAT, 0o600))
        self._db = sqlite3.connect("" if path is None else os.path.abspath(path), timeout=1)
        try:
            self._prepare(path)
        except (sqlite3.DatabaseError, ValueError) as error:
            self._db.close()
            if isinstance(error, sqlite3.Error) and error.sqlite_errorname == "SQLITE_BUSY":
                raise TraceError(f"{path} is in use by another tracetui triage") from None
            raise TraceError(f"{path} cannot be used as a state file: {error}") from None

    def _prepare(self, path: str | None) -> None:
        # The lock is held until the process ends, so two services cannot share a file.
        self._db.execute("PRAGMA locking_mode = EXCLUSIVE")
        if not self._one("SELECT count(*) FROM sqlite_master"):
            self._db.executescript(_SCHEMA)
        elif self._one("PRAGMA application_id") != _APPLICATION:
            raise ValueError("it is another program's database")
        elif (version := self._one("PRAGMA user_version")) != VERSION:
            raise ValueError(f"it has version {version}, and this tracetui reads {VERSION}")
        if path is not None:
            os.chmod(path, 0o600)
        self._db.execute("PRAGMA journal_mode = WAL")
        self._db.execute(f"PRAGMA synchronous = {'NORMAL' if self.durable else 'OFF'}")
        self._db.execute("UPDATE outbox SET due = 0")
        self._db.commit()

    def _one(self, query: str, *values: object) -> int:
        row = self._db.execute(query, values).fetchone()
        return row[0] if row else 0

    def close(self) -> None:
        """What was not committed is rolled back, as after a kill."""
        self._db.close()

    def checkpoint(self) -> str | None:
        row = self._db.execute("SELECT body FROM checkpoint").fetchone()
        return row[0] if row else None

    def commit(self, checkpoint: str) -> None:
        self._db.execute("REPLACE INTO checkpoint VALUES (1, ?)", (checkpoint,))
        self._db.commit()

    def keep(self, records: Iterable[tuple[int, str | None, bytes]]) -> None:
        self._db.executemany("INSERT INTO records VALUES (?, ?, ?)", records)

    def record(self, number: int) -> tuple[str | None, bytes]:
        about, body = self._db.execute("SELECT about, body FROM records WHERE id = ?", (number,)).fetchone()
        return about, body

    def records(self) -> Iterator[tuple[int, str | None, bytes]]:
        return self._db.execute("SELECT id, about, body FROM records ORDER BY id")

    def discard(self, numbers: Iterable[int]) -> None:
        self._db.executemany("DELETE FROM records WHERE id = ?", ((number,) for number in numbers))

    def known(self, trace_id: str) -> Known:
        query = "SELECT key, digest, dropped FROM runs WHERE trace_id = ?"
        row = self._db.execute(query, (_blob(trace_id),)).fetchone()
        return Known(_text(row[0]), row[1], bool(row[2])) if row else Known()

    def remember(self, trace_id: str, known: Known) -> None:
        self._put("runs", _blob(trace_id), _blob(known.key), known.digest, known.dropped)

    def next_revision(self, key: str) -> int:
        revision = self._one("SELECT revision FROM incidents WHERE key = ?", _blob(key)) + 1
        self._put("incidents", _blob(key), revision)
        return revision

    def _put(self, table: str, *row: object) -> None:
        newest = self._db.execute(f"REPLACE INTO {table} VALUES ({', '.join('?' * len(row))})", row).lastrowid
        self._db.execute(f"DELETE FROM {table} WHERE rowid <= ? - ?", (newest, REMEMBERED))

    def post(self, key: str, body: str) -> None:
        self._db.execute("INSERT INTO outbox VALUES (NULL, ?, ?, 0, 0)", (_blob(key), body))

    def letters_due(self, now: float, limit: int) -> list[Letter]:
        """First tries before retries. A revision waits for the one before it, so they arrive in order."""
        rows = self._db.execute(
            "SELECT id, key, body, failures FROM outbox AS letter WHERE due <= ?"
            " AND NOT EXISTS (SELECT 1 FROM outbox WHERE key = letter.key AND id < letter.id)"
            " ORDER BY failures > 0, due, id LIMIT ?",
            (now, limit),
        )
        return [Letter(number, _text(key), body, failures) for number, key, body, failures in rows]

    def delivered(self, letter: Letter) -> None:
        self._db.execute("DELETE FROM outbox WHERE id = ?", (letter.id,))
        self._db.commit()

    def postpone(self, letter: Letter, due: float) -> None:
        self._db.execute("UPDATE outbox SET failures = failures + 1, due = ? WHERE id = ?", (due, letter.id))

    def abandon(self, failures: int) -> int:
        return self._db.execute("DELETE FROM outbox WHERE failures >= ?", (failures,)).rowcount

    def undelivered(self) -> int:
        return self._one("SELECT count(*) FROM outbox")


def _blob(text: str) -> bytes:
    """An id can hold a lone surrogate, which SQLite refuses as text."""
    return text.encode(errors="surrogatepass")


def _text(blob: bytes) -> str:
    return blob.decode(errors="surrogatepass")

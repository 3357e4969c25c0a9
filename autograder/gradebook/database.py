"""The SQLite file: opening it, and how values are written in it."""

import hashlib
import json
import sqlite3
import time
from datetime import UTC, datetime
from functools import cache
from pathlib import Path
from typing import Any

import msgspec

from autograder.errors import UserError

APPLICATION_ID = int.from_bytes(b"AGRD")
SCHEMA_VERSION = 1
PATIENCE = 60  # seconds to wait for another writer


def connect(path: Path) -> sqlite3.Connection:
    """Open the gradebook at `path`, making it if the file is new. Anything else is left untouched."""
    db = sqlite3.connect(path, timeout=PATIENCE, isolation_level=None)
    try:
        if _stamp(db) == (0, 0, 0):
            _create(db)
        application, version, _ = _stamp(db)
        if application != APPLICATION_ID:
            raise UserError(f"{path} is another program's database. Choose another folder with --out.")
        if version != SCHEMA_VERSION:
            raise UserError(
                f"{path} was written by a newer autograder (its schema is version {version}, "
                f"and this one reads version {SCHEMA_VERSION}). Upgrade autograder."
            )
        # A commit then survives the process being killed, and costs no wait for the disk.
        db.execute("PRAGMA synchronous = NORMAL")
        db.execute("PRAGMA wal_autocheckpoint = 4000")
    except BaseException:
        db.close()
        raise
    return db


def _stamp(db: sqlite3.Connection) -> tuple[int, int, int]:
    return db.execute(
        "SELECT application_id, user_version, (SELECT count(*) FROM sqlite_master) "
        "FROM pragma_application_id, pragma_user_version"
    ).fetchone()


def _create(db: sqlite3.Connection) -> None:
    # SQLite does not wait for the lock that this pragma needs, and two first runs may ask together.
    give_up = time.monotonic() + PATIENCE
    while True:
        try:
            db.execute("PRAGMA journal_mode = WAL")
            break
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode != sqlite3.SQLITE_BUSY or time.monotonic() > give_up:
                raise
            time.sleep(0.01)
    db.execute("BEGIN IMMEDIATE")
    if _stamp(db) == (0, 0, 0):
        for statement in Path(__file__).with_name("schema.sql").read_text().split(";\n"):
            db.execute(statement)
        db.execute(f"PRAGMA application_id = {APPLICATION_ID}")
        db.execute(f"PRAGMA user_version = {SCHEMA_VERSION}")
    db.execute("COMMIT")


def explain(path: Path, error: BaseException) -> BaseException:
    """Put trouble with the file or the disk into the user's words. Any other error comes back as it is."""
    match getattr(error, "sqlite_errorcode", 0) & 0xFF:
        case sqlite3.SQLITE_FULL | sqlite3.SQLITE_IOERR:
            advice = "The disk may be full. Every stored mark is safe: free some space and try again."
        case sqlite3.SQLITE_BUSY:
            advice = "Another program is holding it. Close that program and try again."
        case sqlite3.SQLITE_NOTADB | sqlite3.SQLITE_CORRUPT:
            advice = "It is damaged, or not a gradebook. Restore a copy, or choose another folder with --out."
        case sqlite3.SQLITE_CANTOPEN | sqlite3.SQLITE_READONLY:
            advice = "Check that you may write to it and to its folder, and that the disk has room."
        case _:
            return error
    return UserError(f"Cannot use {path}: {error}. {advice}")


def storable(text: str) -> str:
    """Python text can hold half of a surrogate pair, and UTF-8 cannot."""
    return text.encode(errors="replace").decode()


def encode(value: Any) -> str:
    try:
        return msgspec.json.encode(value, enc_hook=str).decode()
    except UnicodeEncodeError:
        text = storable(json.dumps(msgspec.to_builtins(value, enc_hook=str), ensure_ascii=False))
        return encode(json.loads(text))  # json writes NaN, which msgspec would not read back


def decode(text: str, kind: Any) -> Any:
    return _decoder(kind).decode(text)


@cache
def _decoder(kind: Any) -> msgspec.json.Decoder:
    return msgspec.json.Decoder(kind, dec_hook=lambda cls, value: cls(value))


def digest(value: Any) -> str:
    return hashlib.sha256(encode(value).encode()).hexdigest()[:32]


def read_time(text: str | None) -> datetime | None:
    return datetime.fromisoformat(text) if text else None


def write_time(time: datetime | None) -> str | None:
    return time.isoformat() if time else None


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")

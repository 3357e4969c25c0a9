"""The SQLite file: opening it, making it, and putting its troubles into words."""

import sqlite3
import time
from pathlib import Path

from autograder.errors import UserError
from autograder.gradebook.zones import this_machines_zone

APPLICATION_ID = int.from_bytes(b"AGRD")
SCHEMA_VERSION = 2
PATIENCE = 60  # seconds to wait for another writer


def connect(path: Path) -> sqlite3.Connection:
    """Open a new file, or a gradebook of this version or an earlier one. Anything else is left untouched."""
    db = sqlite3.connect(path, timeout=PATIENCE, isolation_level=None)
    try:
        _refuse_foreign(db, path)
        db.execute("PRAGMA foreign_keys = ON")  # a renamed assignment takes its rows along
        db.execute("PRAGMA synchronous = FULL")  # a commit survives a power cut
    except BaseException:
        db.close()
        raise
    return db


def version(db: sqlite3.Connection) -> int:
    """The version of the file's schema, or 0 if it has none yet."""
    return db.execute("PRAGMA user_version").fetchone()[0]


def create_tables(db: sqlite3.Connection) -> None:
    """Add the tables, as part of the open transaction."""
    for statement in Path(__file__).with_name("schema.sql").read_text().split(";\n"):
        db.execute(statement)
    db.execute("INSERT INTO class (is_sample, timezone) VALUES (0, ?)", (this_machines_zone(),))
    db.execute(f"PRAGMA application_id = {APPLICATION_ID}")
    db.execute(f"PRAGMA user_version = {SCHEMA_VERSION}")


def use_rollback_journal(db: sqlite3.Connection) -> None:
    """Leave write-ahead logging, which needs shared memory and so corrupts a file on a network disk."""
    give_up = time.monotonic() + PATIENCE
    while True:
        try:
            db.execute("PRAGMA journal_mode = DELETE").fetchall()
            return
        except sqlite3.OperationalError as error:  # SQLite does not wait for the lock that this needs
            if error.sqlite_errorcode != sqlite3.SQLITE_BUSY or time.monotonic() > give_up:
                raise
            time.sleep(0.05)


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


def _refuse_foreign(db: sqlite3.Connection, path: Path) -> None:
    application, schema, tables = db.execute(
        "SELECT application_id, user_version, (SELECT count(*) FROM sqlite_master) "
        "FROM pragma_application_id, pragma_user_version"
    ).fetchone()
    if (application, schema, tables) == (0, 0, 0):
        return
    if application != APPLICATION_ID:
        raise UserError(f"{path} is another program's database. Choose another folder with --out.")
    if schema > SCHEMA_VERSION:
        raise UserError(
            f"{path} was written by a newer autograder (its schema is version {schema}, "
            f"and this one reads version {SCHEMA_VERSION}). Upgrade autograder."
        )

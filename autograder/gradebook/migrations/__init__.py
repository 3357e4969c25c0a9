"""Brings a gradebook from an earlier release up to date, the first time that it is opened."""

import sqlite3
from contextlib import closing
from pathlib import Path

from autograder.gradebook import database
from autograder.gradebook.migrations import version_1
from autograder.gradebook.store import Gradebook


def migrate(book: Gradebook) -> None:
    """Keep a copy of the file, then rebuild it from that copy in one transaction.

    So whenever the process is killed, the file is either all old or all new.
    """
    db = book.db
    database.use_rollback_journal(db)
    db.execute("PRAGMA foreign_keys = OFF")  # the old tables refer to each other, and all of them go
    with book.transaction():
        copy = _keep_a_copy(book.path, database.version(db))
        for table in book.column("SELECT name FROM sqlite_master WHERE type = 'table'"):
            db.execute(f'DROP TABLE "{table}"')
        database.create_tables(db)
        with closing(sqlite3.connect(copy)) as old:
            version_1.copy_into(book, old)
    db.execute("PRAGMA foreign_keys = ON")


def _keep_a_copy(path: Path, version: int) -> Path:
    """Copy through SQLite: opening the file in any other way would drop this process's lock on it."""
    copy, part = path.with_name(f"gradebook.v{version}.db"), path.with_name(".gradebook.part")
    for leftover in path.parent.glob(f"{part.name}*"):
        leftover.unlink()
    with closing(sqlite3.connect(path)) as source, closing(sqlite3.connect(part)) as target:
        source.backup(target)
    return part.replace(copy)

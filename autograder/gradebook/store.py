"""An open gradebook: its transactions, its assignments by name, and its history."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import Any, Self

from autograder.errors import UserError
from autograder.files.folders import locked, replace_file
from autograder.gradebook import database
from autograder.gradebook.encoding import decode, now, storable
from autograder.gradebook.records import Change, Kind
from autograder.model import Outline


class Gradebook:
    """OUT/gradebook.db. Any number of threads and processes may use it at once, each opening its own."""

    def __init__(self, out: Path, create: bool = True) -> None:
        self.out = out
        self.path = out / "gradebook.db"
        try:
            self._refuse_if_absent(create)
            out.mkdir(parents=True, exist_ok=True)
            self.db = database.connect(self.path)
        except OSError as error:
            raise UserError(
                f"Cannot keep results in {out}: {error.strerror}. Choose another with --out."
            ) from None
        except sqlite3.Error as error:
            raise database.explain(self.path, error) from None
        try:
            self._bring_up_to_date()
            self._refuse_if_older_than_its_files()
            self.opened_at = self.revision()
        except BaseException as error:
            self.db.close()
            raise database.explain(self.path, error) from None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        self.db.close()
        if isinstance(error, sqlite3.Error):
            raise database.explain(self.path, error) from None

    # Queries. Each is read to its end at once, because an unfinished one keeps writers waiting.

    @contextmanager
    def transaction(self, read_only: bool = False) -> Iterator[None]:
        """All or nothing, on one unchanging view. Inside another transaction, this is part of that one."""
        if self.db.in_transaction:
            yield
            return
        try:
            self.db.execute("BEGIN" if read_only else "BEGIN IMMEDIATE")
            yield
            self.db.execute("COMMIT")
        except sqlite3.Error as error:
            raise database.explain(self.path, error) from None
        finally:
            self.db.rollback()

    def rows(self, query: str, *values: object) -> list[Any]:
        return self.db.execute(query, values).fetchall()

    def row(self, query: str, *values: object) -> Any:
        """The first row, or None."""
        rows = self.rows(query, *values)
        return rows[0] if rows else None

    def column(self, query: str, *values: object) -> list[Any]:
        return [row[0] for row in self.rows(query, *values)]

    def value(self, query: str, *values: object) -> Any:
        """The first value of the first row, or None."""
        row = self.row(query, *values)
        return row[0] if row else None

    def write(self, statement: str, *values: object) -> int:
        """Run a statement. If it inserts a row, give that row's id."""
        return self.db.execute(statement, values).lastrowid or 0

    # Assignments

    def assignments(self) -> list[str]:
        return self.column("SELECT name FROM assignments ORDER BY name")

    def assignment(self, name: str) -> Outline:
        """The assignment as it was last graded."""
        return decode(self.value("SELECT outline FROM assignments WHERE name = ?", self.which(name)), Outline)

    def which(self, name: str | None) -> str:
        """The name of the assignment that is meant: this one, or else the only one."""
        names = self.assignments()
        if name is not None and name in names:
            return name
        if name is None and len(names) == 1:
            return names[0]
        if not names:
            raise UserError(f"Nothing has been graded in {self.out} yet.")
        trouble = "holds several assignments" if name is None else f"has no assignment called {name!r}"
        raise UserError(f"{self.path} {trouble}. Choose one with --assignment: {', '.join(names)}.")

    def timezone(self) -> str:
        """The class's zone. It is this machine's when the gradebook is made, and then never changes."""
        return self.value("SELECT timezone FROM class")

    # History

    def log(
        self,
        name: str,
        kind: Kind,
        text: str,
        *,
        student: int | None = None,
        shown_as: str = "",
        who: str = "",
        question: str = "",
    ) -> int:
        """Add to the history, and give the new revision. `who` is empty for what the grader did."""
        values = name, student, now(), storable(who), shown_as, question, kind, storable(text)
        return self.write("INSERT INTO history VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?)", *values)

    def history(self, name: str, after: int = 0) -> list[Change]:
        rows = self.rows(
            "SELECT id, at, who, student, shown_as, question, kind, text FROM history "
            "WHERE id > ? AND assignment = ? ORDER BY id",
            after,
            name,
        )
        return [Change(id, datetime.fromisoformat(at), *rest) for id, at, *rest in rows]

    def revision(self) -> int:
        """How far the history has got."""
        return self.value("SELECT coalesce(max(id), 0) FROM history")

    def note_published(self, name: str) -> None:
        """Keep, outside the gradebook, the revision that an assignment's published files are made from."""
        replace_file(self._published_file(name), str(self.revision()).encode())

    def _published_file(self, name: str) -> Path:
        return self.out / f".{name}.published"

    # Opening

    def _bring_up_to_date(self) -> None:
        if database.version(self.db) == 0:
            with self.transaction():
                if database.version(self.db) == 0:  # two first runs may start together
                    database.create_tables(self.db)
        elif database.version(self.db) < database.SCHEMA_VERSION:
            self._migrate()

    def _migrate(self) -> None:
        from autograder.gradebook import migrations

        self.db.close()  # while we wait our turn, an open connection would stop whoever is migrating
        with locked(self.out / ".migrating"):
            self.db = database.connect(self.path)
            if database.version(self.db) < database.SCHEMA_VERSION:
                migrations.migrate(self)

    def _refuse_if_absent(self, create: bool) -> None:
        published = sorted(self.out.glob("*/grades.csv"))
        if self.path.is_file() and self.path.stat().st_size:
            return
        if published:
            raise self.behind(published[0], "is empty or gone")
        if not create:
            raise UserError(
                f"There is no gradebook in {self.out}. Grade first, or name its folder with --out."
            )

    def _refuse_if_older_than_its_files(self) -> None:
        for grades in sorted(self.out.glob("*/grades.csv")):
            if not self.assignments():
                raise self.behind(grades, "is empty")
            file = self._published_file(grades.parent.name)
            published = file.read_text() if file.is_file() else ""
            if published.isdecimal() and int(published) > self.revision():
                raise self.behind(grades, "is older than the files that were made from it")

    def behind(self, grades: Path, trouble: str) -> UserError:
        """The refusal to write over marks that may exist nowhere else."""
        return UserError(
            f"{self.path} {trouble}, and {grades} may have the only copy of some hand marks. Restore the "
            f"gradebook from your latest backup. To go on without those marks, first move {grades.parent} "
            f"out of {self.out}."
        )

"""The instructor's class folder: where it is, and taking its files into the gradebook."""

import os
from pathlib import Path

from autograder.errors import UserError
from autograder.gradebook.assignments import other_names
from autograder.gradebook.encoding import digest, encode
from autograder.gradebook.rules import FILES, stored_rules
from autograder.gradebook.store import Gradebook

DEFAULT_FOLDER = Path("class")


def use_class_folder(book: Gradebook, folder: Path | None) -> None:
    """Remember where the class's files are. Given nothing, keep the folder in use, or else take ./class."""
    if folder is None:
        known = class_folder(book)
        if known and (known.is_dir() or not DEFAULT_FOLDER.is_dir()):
            return
        folder = DEFAULT_FOLDER
    elif not folder.is_dir():
        raise UserError(f"There is no folder {folder}. --class names the folder that holds {FILES[0]}.")
    places = str(folder.resolve()), os.path.relpath(folder.resolve(), book.out.resolve())
    book.write("UPDATE class SET folder = ?, folder_from_results = ?", *places)


def class_folder(book: Gradebook) -> Path | None:
    """Where it was or, if it has moved along with the results, where it is now."""
    stored = book.row("SELECT folder, folder_from_results FROM class")
    if stored[0] is None:
        return None
    places = [(book.out / place).resolve() for place in stored]
    return next((place for place in places if place.is_dir()), places[0])


def read_rules(book: Gradebook, name: str) -> None:
    """Bring an assignment's rules up to date with the class folder, and log what changed."""
    folder = class_folder(book)
    if folder is None or not folder.is_dir():
        return
    try:
        visible = [path for path in sorted(folder.iterdir()) if not path.name.startswith((".", "~"))]
        paths = {path.name.lower(): path for path in visible}
        contents = {file: paths[file].read_bytes() for file in FILES if file in paths}
    except OSError as error:
        raise UserError(f"Cannot read {error.filename}: {error.strerror}.") from None
    names = {each: [each, *other_names(book, each)] for each in book.assignments()}
    files_digest = digest((contents, list(paths), names))
    if files_digest == book.value("SELECT files_digest FROM rules WHERE assignment = ?", name):
        return
    from autograder.gradebook import rule_files  # its readers take a while to import

    rules = rule_files.read(paths, names[name], [other for each in names.values() for other in each])
    with book.transaction():
        for change in rule_files.changes(stored_rules(book, name), rules):
            book.log(name, "rules", change)
        book.write("REPLACE INTO rules VALUES (?, ?, ?)", name, files_digest, encode(rules))

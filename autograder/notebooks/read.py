"""Turns the bytes of one file into a Notebook, or says why it cannot."""

import base64
import json
import re
from typing import Any, Literal

from autograder.files.text import decode
from autograder.model import Cell, Notebook, Output

MAX_MB = 50
MAX_CELLS = 5000
_MAX_CONTAINERS = 2_000_000  # JSON lists and objects, which take far more room in memory than in the file
CONFLICT = re.compile(r"^<{7}(?: .*)?\r?$", re.MULTILINE)

_OTHER_FORMATS = {
    b"%pdf": "a PDF",
    b"<": "a web page (HTML)",
    b"pk\x03\x04": "a zip or an Office document",
    b"\xd0\xcf\x11\xe0": "an Office document",
    b"{\\rtf": "a rich text document",
    b"\x89png": "a picture",
    b"\xff\xd8\xff": "a picture",
    b"\x1f\x8b": "a gzip archive",
    b"rar!": "a RAR archive",
    b"7z\xbc\xaf": "a 7-Zip archive",
    b"version https://git-lfs": "a Git LFS pointer",
}
_IMAGES = ("image/png", "image/jpeg", "image/gif", "image/webp", "image/svg+xml")
_TEXTS: dict[str, Literal["html", "markdown", "text"]] = {
    "text/html": "html",
    "text/markdown": "markdown",
    "text/latex": "markdown",
    "text/plain": "text",
}
_FORMAT_3_KEYS = {mime: mime.partition("/")[2] for mime in (*_IMAGES, *_TEXTS)} | {"text/plain": "text"}


class Unreadable(Exception):
    """There is nothing to mark. The message names the file and the cause."""


def read(name: str, data: bytes) -> Notebook:
    """Read a notebook of format 3 or 4, or a script if the name ends in .py."""
    name = clean(name)
    if len(data) > MAX_MB << 20:
        raise Unreadable(f"{name} is over the limit of {MAX_MB} MB for a notebook. Clear its outputs.")
    text = _text_of(name, data)
    if name.lower().endswith(".py") and not text.startswith("{"):
        cells = _script_cells(name, text)
    else:
        cells = _json_cells(name, text)
    if len(cells) > MAX_CELLS:
        raise Unreadable(f"{name} is over the limit of {MAX_CELLS:,} cells.")
    return Notebook(name, tuple(_cell(cell) for cell in cells if isinstance(cell, dict)))


def clean(text: str) -> str:
    """Escape lone surrogates, which JSON and file names allow and UTF-8 does not."""
    return text if text.isascii() else text.encode(errors="backslashreplace").decode()


def _text_of(name: str, data: bytes) -> str:
    start = data[:200].lstrip(b"\xef\xbb\xbf \t\r\n").lower()
    is_conflict_marker = start.startswith(b"<<<")
    for magic, kind in _OTHER_FORMATS.items():
        if start.startswith(magic) and not is_conflict_marker:
            raise Unreadable(f"{name} is {kind}, not a notebook.")
    text = decode(data).lstrip()
    if not text:
        raise Unreadable(f"{name} is empty.")
    if "\0" in text[:2]:
        raise Unreadable(f"{name} is damaged, or is not text in a known encoding. Save it again as UTF-8.")
    if len(text) > _MAX_CONTAINERS and text.count("[") + text.count("{") > _MAX_CONTAINERS:
        raise Unreadable(f"{name} is over the limit of {_MAX_CONTAINERS:,} lists and objects.")
    return text


def _script_cells(name: str, text: str) -> list[Any]:
    from autograder.notebooks import script

    _refuse_conflict(name, text)
    try:
        return script.cells(text)
    except ValueError as problem:
        raise Unreadable(f"{name} {problem}.") from None


def _refuse_conflict(name: str, text: str) -> None:
    if marker := CONFLICT.search(text):
        line = text.count("\n", 0, marker.start()) + 1
        raise Unreadable(f"{name} has merge conflict markers, from line {line}.")


def _json_cells(name: str, text: str) -> list[Any]:
    try:
        document = json.loads(text, strict=False)
    except json.JSONDecodeError as error:
        _refuse_conflict(name, text)
        raise Unreadable(f"{name} {_json_fault(text, error)}.") from None
    except (RecursionError, ValueError):
        raise Unreadable(f"{name} is past the limit on nesting or on the length of a number.") from None
    document = _dict(document)
    if isinstance(document.get("cells"), list):
        return document["cells"]
    if sheets := _list(document.get("worksheets")):
        cells = [cell for sheet in sheets for cell in _list(_dict(sheet).get("cells"))]
        return [_upgraded(_dict(cell)) for cell in cells]
    raise Unreadable(f"{name} is JSON but not a notebook: it has no cells.")


def _json_fault(text: str, error: json.JSONDecodeError) -> str:
    if not text.startswith("{"):
        return "is not a notebook: it is not in Jupyter's format (JSON)"
    is_at_the_end = error.pos >= len(text.rstrip()) - len("\\u0000")  # it may stop inside a word or an escape
    if is_at_the_end or error.msg.startswith("Unterminated"):
        return f"is truncated: it stops part-way, at line {error.lineno}"
    return f"is damaged or truncated at line {error.lineno}: invalid JSON"


def _upgraded(cell: dict[str, Any]) -> dict[str, Any]:
    """Put a format 3 cell in format 4's words. nbformat would reject the file for one bad cell."""
    source = cell.get("input", cell.get("source"))
    if isinstance(source, list) and not any("\n" in _text(line) for line in source):
        source = "\n".join(map(_text, source))  # the oldest files keep no line ends
    outputs = []
    for old in map(_dict, _list(cell.get("outputs"))):
        data = {mime: old.get(key) for mime, key in _FORMAT_3_KEYS.items()}
        outputs.append({**old, "name": old.get("stream"), "data": data})
    kind = "markdown" if cell.get("cell_type") == "heading" else cell.get("cell_type")
    return {**cell, "cell_type": kind, "source": source, "outputs": outputs}


def _cell(cell: dict[str, Any]) -> Cell:
    kind: Any = cell.get("cell_type")
    if kind not in ("code", "markdown", "raw"):
        kind = "code" if "outputs" in cell else "raw"
    source = _text(cell.get("source"))
    if "\r" in source:
        source = source.replace("\r\n", "\n").replace("\r", "\n")
    return Cell(
        kind,
        source,
        id=_text(cell.get("id")),
        metadata=_plain(_dict(cell.get("metadata"))),
        outputs=_outputs(cell.get("outputs")),
        attachments=_attachments(cell.get("attachments")),
    )


def _outputs(saved: Any) -> tuple[Output, ...]:
    if not saved:
        return ()
    outputs = [_output(_dict(output)) for output in _list(saved)]
    return tuple(output for output in outputs if output)


def _attachments(saved: Any) -> dict[str, str]:
    if not saved:
        return {}
    pictures = {clean(name): _image(_dict(data)) for name, data in _dict(saved).items()}
    return {name: uri for name, uri in pictures.items() if uri}


def _output(output: dict[str, Any]) -> Output | None:
    if output.get("output_type") == "stream":
        return Output("stderr" if output.get("name") == "stderr" else "text", _text(output.get("text")))
    if "ename" in output:
        return Output("error", f"{_text(output['ename'])}: {_text(output.get('evalue'))}")
    data = _dict(output.get("data"))
    if uri := _image(data):
        return Output("image", uri)
    for mime, kind in _TEXTS.items():
        if data.get(mime):
            return Output(kind, _text(data[mime]))
    return None


def _image(data: dict[str, Any]) -> str:
    """Give an output's picture as a data: URI, or "" if it has none."""
    for mime in _IMAGES:
        if data.get(mime):
            content = _text(data[mime])
            if content.lstrip().startswith("<"):  # SVG, which outputs hold as text
                content = base64.b64encode(content.encode()).decode()
            return f"data:{mime};base64," + content.replace("\n", "")
    return ""


def _plain(value: Any, depth: int = 8) -> Any:
    """Cut metadata down to what any store can hold: shallow, valid text, and numbers of ordinary size."""
    if isinstance(value, str):
        return clean(value)
    if isinstance(value, dict) and depth:
        return {clean(str(key)): _plain(item, depth - 1) for key, item in value.items()}
    if isinstance(value, list) and depth:
        return [_plain(item, depth - 1) for item in value]
    return value if isinstance(value, int | float) and abs(value) < 2**63 else None


def _text(value: Any) -> str:
    if isinstance(value, list):
        value = "".join([line for line in value if isinstance(line, str)])
    return clean(value) if isinstance(value, str) else ""


def _dict(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []

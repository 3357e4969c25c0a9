"""Turns a file's bytes into text."""

import logging

# It warns of replaced characters whenever a file is empty.
logging.getLogger("bs4.dammit").setLevel(logging.ERROR)


def decode(data: bytes) -> str:
    """The text of a file in UTF-8, UTF-16 or Windows-1252, without its byte-order mark. Never fails.

    The encodings are tried in order and not scored, so valid UTF-8 is never taken for something else.
    Latin-1 comes last because it accepts the five bytes that Windows-1252 leaves undefined.
    """
    from bs4.dammit import UnicodeDammit  # here, so that a command which reads no file does not wait for it

    return UnicodeDammit(data, user_encodings=["utf-8", "windows-1252", "latin-1"]).unicode_markup or ""

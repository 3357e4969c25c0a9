"""Requests to an LMS: each has a timeout, throttling is waited out, and no message holds a token."""

import time
from typing import Any, TypeVar
from urllib.parse import urlsplit

import msgspec
import requests

from autograder.errors import UserError

T = TypeVar("T")
TIMEOUT = (10, 60)  # seconds to connect, and between bytes
PAUSES = (0.5, 1, 2, 4, 8, 15, 30)


class Refused(UserError):
    """The LMS answered, and said no. The next request may still succeed."""


class Session(requests.Session):
    def request(self, method: Any, url: Any, *args: Any, **options: Any) -> requests.Response:
        options.setdefault("timeout", TIMEOUT)
        for pause in (*PAUSES, None):
            try:
                response = super().request(method, url, *args, **options)
            except requests.RequestException as error:
                # The exception's own text can quote a URL or a header, and so a token.
                raise UserError(
                    f"No answer from {origin(url)} ({type(error).__name__}). Check the network and try again."
                ) from None
            # A write that failed in any other way may have been applied, so it is never repeated blindly.
            again = throttled(response) or (method == "GET" and response.status_code in (502, 503, 504))
            if not again:
                return response
            if pause is not None:
                asked = response.headers.get("Retry-After", "")
                time.sleep(min(int(asked), 60) if asked.isdecimal() else pause)
        raise UserError(f"{origin(url)} is still too busy after {len(PAUSES) + 1} tries. Try again later.")


def throttled(response: requests.Response) -> bool:
    status = response.status_code
    return status == 429 or (status == 403 and "Rate Limit Exceeded" in response.text)


def accepted(response: requests.Response) -> requests.Response:
    if response.status_code >= 300:
        where = origin(response.url) + urlsplit(response.url).path
        advice = " Check the token and what it may do." if response.status_code in (401, 403) else ""
        raise Refused(f"{where} answered {response.status_code} {response.reason}.{advice}")
    return response


def parse(response: requests.Response, kind: type[T]) -> T:
    try:
        return msgspec.json.decode(accepted(response).content, type=kind, strict=False)
    except msgspec.DecodeError as error:
        raise Refused(f"{origin(response.url)} did not answer as an LMS does: {error}.") from None


def origin(url: str) -> str:
    parts = urlsplit(url)
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2].lower()}"


def same_site(url: str, site: str) -> str:
    """Return `url`, if the token that belongs to `site` may be sent there."""
    if origin(url) != origin(site):
        raise Refused(f"{origin(site)} pointed to {origin(url)}, which must not be given its token.")
    return url


def encrypted(url: str) -> str:
    """Return `url`, if what is sent there stays private: over HTTPS, or on this machine."""
    parts = urlsplit(url)
    local = parts.scheme == "http" and parts.hostname in ("localhost", "127.0.0.1", "::1")
    if parts.scheme != "https" and not local:
        raise UserError(f"{origin(url)} is not encrypted. Give an address that starts with https://.")
    return url

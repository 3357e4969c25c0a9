"""The tool's settings file, lti.toml."""

from pathlib import Path
from typing import Annotated

import msgspec

from autograder.errors import UserError
from autograder.files.text import decode
from autograder.lms import http

TEMPLATE = """\
# Where browsers reach this tool, through your HTTPS proxy.
url = "https://grader.example.edu"

# One such table for each registration in an LMS.
[[platform]]
issuer = "https://lms.example.edu"
client_id = ""
deployment_ids = [""]
auth_login_url = "https://lms.example.edu/mod/lti/auth.php"
auth_token_url = "https://lms.example.edu/mod/lti/token.php"
key_set_url = "https://lms.example.edu/mod/lti/certs.php"
"""


class Platform(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    issuer: str
    client_id: str
    deployment_ids: list[str]
    auth_login_url: str
    auth_token_url: str
    key_set_url: str
    auth_audience: str | None = None


class Settings(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    url: str
    platform: list[Platform] = []
    attempts: Annotated[int, msgspec.Meta(ge=1)] = 3  # for a link that does not say


def read(path: Path) -> Settings:
    """Read and check the file. If there is none, write an example and stop."""
    if not path.exists():
        path.write_text(TEMPLATE)
        raise UserError(f"There was no {path}, so an example is there now. Fill it in, and run this again.")
    try:
        settings = msgspec.toml.decode(decode(path.read_bytes()), type=Settings)
    except msgspec.DecodeError as error:
        raise UserError(f"{path}: {error}. It must be TOML, with every id in quotes.") from None
    _check_addresses(path, settings)
    return msgspec.structs.replace(settings, url=http.origin(settings.url))


def _check_addresses(path: Path, settings: Settings) -> None:
    addresses = [settings.url]
    for platform in settings.platform:
        addresses += [platform.auth_login_url, platform.auth_token_url, platform.key_set_url]
    for address in addresses:
        try:
            http.encrypted(address)
        except (UserError, ValueError):
            raise UserError(f"{path}: {address!r} must be an address that starts with https://.") from None
    if http.origin(settings.url) != settings.url.rstrip("/").lower():
        raise UserError(f"{path}: url must be a host with no path, like https://grader.example.edu.")

"""The key that the tool makes for itself, and what is made from it."""

import hashlib
import os
from pathlib import Path

import msgspec
from jwcrypto.jwk import JWK
from pylti1p3.tool_config import ToolConfDict

from autograder.lms.lti.settings import Settings


def signing_key(folder: Path) -> JWK:
    """Read the tool's key, making it if there is none. LMSs remember it, so it is made only once."""
    path = folder / "key.pem"
    if not path.exists():
        _write_secret(path, _private_pem(JWK.generate(kty="RSA", size=2048)))
    return JWK.from_pem(path.read_bytes())


def cookie_secret(key: JWK) -> bytes:
    """Derive the secret that signs cookies, so that a restart signs nobody out."""
    return hashlib.sha256(b"cookies" + _private_pem(key)).digest()


def registrations(settings: Settings, key: JWK) -> ToolConfDict:
    """Give the LMSs of lti.toml in the form that pylti1p3 takes."""
    by_issuer: dict[str, list] = {}
    for platform in settings.platform:
        by_issuer.setdefault(platform.issuer, []).append(msgspec.structs.asdict(platform))
    registered = ToolConfDict(dict(by_issuer))
    private = _private_pem(key).decode()
    public = key.export_to_pem().decode()
    for platform in settings.platform:
        registered.set_private_key(platform.issuer, private, platform.client_id)
        registered.set_public_key(platform.issuer, public, platform.client_id)
    return registered


def _private_pem(key: JWK) -> bytes:
    return key.export_to_pem(private_key=True, password=None)


def _write_secret(path: Path, data: bytes) -> None:
    """Write a file in one step, for its owner's eyes only."""
    partial = path.with_suffix(".partial")
    with open(os.open(partial, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600), "wb") as file:
        file.write(data)
        file.flush()
        os.fsync(file.fileno())
    partial.replace(path)

"""Login and launch on pylti1p3, with the checks that it leaves to its user."""

import threading
import time
from collections.abc import Mapping
from typing import Any

import jwt
from pylti1p3.contrib.flask import FlaskMessageLaunch, FlaskOIDCLogin, FlaskRequest, FlaskSessionService
from pylti1p3.exception import LtiException
from pylti1p3.tool_config import ToolConfDict

from autograder.lms import http

CLAIM = "https://purl.imsglobal.org/spec/lti/claim/"
MEMBERSHIP = "http://purl.imsglobal.org/vocab/lis/v2/membership"
LOGIN_SECONDS = 300
MAX_LOGINS = 50_000
CLOCK_SKEW = 30


class Nonces(FlaskSessionService):
    """Each nonce admits one launch. The library's own store lets a launch be posted again."""

    def __init__(self) -> None:
        self._expiry: dict[str, float] = {}
        self._lock = threading.Lock()

    def save_nonce(self, nonce: str) -> None:
        with self._lock:
            if len(self._expiry) >= MAX_LOGINS:
                del self._expiry[next(iter(self._expiry))]
            self._expiry[nonce] = time.monotonic() + LOGIN_SECONDS

    def check_nonce(self, nonce: str) -> bool:
        with self._lock:
            return self._expiry.pop(nonce, 0) > time.monotonic()

    # Nothing else is kept, so a state is valid only when the browser brings its cookie.
    def _set_value(self, key: str, value: object) -> None:
        pass

    def _get_value(self, key: str) -> None:
        return None


class Launch(FlaskMessageLaunch):
    def get_client_id(self) -> str:
        return self.claims.get("azp") or super().get_client_id()

    def validate_jwt_signature(self) -> "Launch":
        jwt.decode(
            self._get_id_token(),
            self.get_public_key()[0],
            algorithms=["RS256"],
            audience=self.get_client_id(),
            leeway=CLOCK_SKEW,
            options={"require": ["exp", "iat", "sub"]},
        )
        return self

    @property
    def claims(self) -> Mapping[str, Any]:
        return self.get_launch_data()

    @property
    def role(self) -> str:
        """Only a role in this course counts: a lecturer elsewhere may be a student here."""
        roles = {
            role.removeprefix(MEMBERSHIP).lstrip("#/").split("#")[0] for role in self.claims[CLAIM + "roles"]
        }
        return "staff" if "Instructor" in roles else "student" if "Learner" in roles else "visitor"


def login(known: ToolConfDict, nonces: Nonces, launch_url: str) -> Any:
    return FlaskOIDCLogin(_request(), known, session_service=nonces).redirect(launch_url)


def verify(known: ToolConfDict, nonces: Nonces) -> Launch:
    """The launch in the current request. LtiException unless it is genuine, fresh and this browser's."""
    with http.Session() as session:
        launch = Launch(_request(), known, session_service=nonces, requests_session=session)
        try:
            launch.validate()
        # The library reads claims before it checks their signature, so they can have any shape.
        except (jwt.PyJWTError, AttributeError, LookupError, TypeError) as error:
            raise LtiException(str(error)) from error
    return launch


def _request() -> FlaskRequest:
    # HTTPS ends at the proxy, and only a secure cookie is sent inside the LMS's frame.
    return FlaskRequest(request_is_secure=True)

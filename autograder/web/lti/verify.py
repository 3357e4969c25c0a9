"""Login and launch on pylti1p3, with the checks that it leaves to its user."""

import threading
import time

import jwt
from flask import Response
from pylti1p3.contrib.flask import FlaskMessageLaunch, FlaskOIDCLogin, FlaskRequest, FlaskSessionService
from pylti1p3.exception import LtiException
from pylti1p3.tool_config import ToolConfDict

from autograder.lms import http

LOGIN_SECONDS = 300
MAX_LOGINS = 50_000
CLOCK_SKEW_SECONDS = 30


class Nonces(FlaskSessionService):
    """Each nonce admits one launch. The library's own store lets a launch be posted again."""

    def __init__(self) -> None:
        self._expiry: dict[str, float] = {}
        self._lock = threading.Lock()

    def save_nonce(self, nonce: str) -> None:
        with self._lock:
            if len(self._expiry) >= MAX_LOGINS:
                oldest = next(iter(self._expiry))
                del self._expiry[oldest]
            self._expiry[nonce] = time.monotonic() + LOGIN_SECONDS

    def check_nonce(self, nonce: str) -> bool:
        with self._lock:
            return self._expiry.pop(nonce, 0) > time.monotonic()

    # Nothing else is kept, so a state is valid only when the browser brings its cookie.
    def _set_value(self, key: str, value: object) -> None:
        pass

    def _get_value(self, key: str) -> None:
        return None


class Message(FlaskMessageLaunch):
    """A launch whose audience and expiry are checked along with its signature."""

    def get_client_id(self) -> str:
        return str(self.get_launch_data().get("azp") or super().get_client_id())

    def validate_jwt_signature(self) -> "Message":
        jwt.decode(
            self._get_id_token(),
            self.get_public_key()[0],
            algorithms=["RS256"],
            audience=self.get_client_id(),
            leeway=CLOCK_SKEW_SECONDS,
            options={"require": ["exp", "iat", "sub"]},
        )
        return self


def login(registrations: ToolConfDict, nonces: Nonces, launch_url: str) -> Response:
    """Send the browser back to its LMS, to fetch a launch."""
    return FlaskOIDCLogin(_request(), registrations, session_service=nonces).redirect(launch_url)


def launch(registrations: ToolConfDict, nonces: Nonces) -> Message:
    """Give this request's launch. Raise LtiException unless it is genuine, fresh and this browser's."""
    with http.Session() as session:
        message = Message(_request(), registrations, session_service=nonces, requests_session=session)
        try:
            message.validate()
        # The library reads claims before it checks their signature, so they can have any shape.
        except (jwt.PyJWTError, AttributeError, LookupError, TypeError) as error:
            raise LtiException(str(error)) from error
    return message


def _request() -> FlaskRequest:
    # HTTPS ends at the proxy, and only a secure cookie is sent inside the LMS's frame.
    return FlaskRequest(request_is_secure=True)

"""Calls to an LMS's grade services, with the access tokens that they need."""

import time
from typing import NamedTuple

import requests
from pylti1p3.exception import LtiServiceException
from pylti1p3.registration import Registration
from pylti1p3.service_connector import ServiceConnector

from autograder.errors import UserError
from autograder.lms import http
from autograder.lms.lti.links import READ, WRITE, Link

RENEW_SECONDS = 60  # a token this near its expiry is not used


class AccessToken(NamedTuple):
    text: str
    expiry: float


class Connector(ServiceConnector):
    """One registration's access. The library's own cache would share a token between schools."""

    def __init__(self, registration: Registration) -> None:
        super().__init__(registration, http.Session())
        self._tokens: dict[str, AccessToken] = {}

    def call(
        self, link: Link, method: str, url: str, headers: dict[str, str], body: object = None
    ) -> requests.Response:
        """Make one request, and repeat it once with a new token if the LMS has withdrawn the old."""
        for _ in range(2):
            token = self._token_for(link)
            response = self._requests_session.request(
                method,
                http.same_site(http.encrypted(url), link.line_item),
                headers={"Authorization": f"Bearer {token}", **headers},
                json=body,
                allow_redirects=False,
            )
            if response.status_code != 401:
                break
            self._tokens.clear()
        return http.accepted(response)

    def _token_for(self, link: Link) -> str:
        try:
            return self.get_access_token([scope for scope in (WRITE, READ) if scope in link.scopes])
        except LtiServiceException as error:
            status = error.response.status_code
            raise UserError(f"The LMS gave no access token ({status}). Check the registration.") from None

    def _get_cached_access_token(self, scope_key: str) -> str | None:
        token = self._tokens.get(scope_key)
        if token and time.monotonic() < token.expiry - RENEW_SECONDS:
            return token.text
        return None

    def _cache_access_token(self, scope_key: str, access_token: str, expires_in: float) -> None:
        self._tokens[scope_key] = AccessToken(access_token, time.monotonic() + float(expires_in))

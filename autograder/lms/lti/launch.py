"""What an LMS says when it sends someone to the tool."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import msgspec

CLAIM = "https://purl.imsglobal.org/spec/lti/claim/"
GRADES_CLAIM = "https://purl.imsglobal.org/spec/lti-ags/claim/endpoint"
LINKING_CLAIM = "https://purl.imsglobal.org/spec/lti-dl/claim/deep_linking_settings"
MEMBERSHIP = "http://purl.imsglobal.org/vocab/lis/v2/membership"


class Deployment(NamedTuple):
    """The tool as one school has installed it. Ids of users and courses are unique only within one."""

    issuer: str
    client_id: str
    id: str


@dataclass(frozen=True)
class Launch:
    deployment: Deployment
    user: str
    name: str
    course_roles: frozenset[str]
    course_id: str | None
    course_title: str
    resource_id: str | None  # of the link that was followed
    assignment: str
    attempts: str | None  # as the instructor typed it
    line_item: str  # the address of the link's column of marks, if it has one
    scopes: tuple[str, ...]
    canvas: bool
    return_url: str  # where a deep linking dialog sends its answer
    return_data: str | None  # what the LMS wants back with that answer


def read(client_id: str, claims: Mapping[str, Any]) -> Launch:
    """Pick what the tool uses out of claims that have been verified."""

    def section(name: str) -> Mapping[str, Any]:
        return claims.get(name) or {}

    custom = section(CLAIM + "custom")
    course = section(CLAIM + "context")
    return Launch(
        deployment=Deployment(claims["iss"], client_id, claims[CLAIM + "deployment_id"]),
        user=claims["sub"],
        name=claims.get("name") or "",
        course_roles=frozenset(map(_course_role, claims.get(CLAIM + "roles") or ())),
        course_id=course.get("id"),
        course_title=course.get("title") or course.get("label") or "",
        resource_id=section(CLAIM + "resource_link").get("id"),
        assignment=str(custom.get("assignment", "")).strip(),
        attempts=str(custom["attempts"]) if "attempts" in custom else None,
        line_item=section(GRADES_CLAIM).get("lineitem") or "",
        scopes=tuple(section(GRADES_CLAIM).get("scope", ())),
        canvas=section(CLAIM + "tool_platform").get("product_family_code") == "canvas",
        return_url=section(LINKING_CLAIM).get("deep_link_return_url", ""),
        return_data=section(LINKING_CLAIM).get("data"),
    )


def digest(*ids: object) -> str:
    """Give a short name for these ids together, fit for an address or a folder."""
    return hashlib.sha256(msgspec.json.encode(ids)).hexdigest()[:16]


def _course_role(role: str) -> str:
    """Shorten a role in the course to a word such as "Learner", without any sub-role.

    Any other role stays an address, and so matches nothing: a lecturer elsewhere may be a student here.
    """
    return role.removeprefix(MEMBERSHIP).lstrip("#/").split("#")[0]

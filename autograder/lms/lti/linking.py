"""Deep linking: the signed answer that tells an LMS which assignment an instructor chose."""

from dataclasses import dataclass

from pylti1p3.deep_link import DeepLink
from pylti1p3.deep_link_resource import DeepLinkResource
from pylti1p3.lineitem import LineItem
from pylti1p3.tool_config import ToolConfDict

from autograder.lms.lti.launch import Deployment
from autograder.model import Assignment


@dataclass(frozen=True)
class Dialog:
    """An LMS's open request for a link."""

    deployment: Deployment
    return_url: str
    return_data: object  # the LMS's own, which it wants back as it was


def answer(
    dialog: Dialog, registrations: ToolConfDict, launch_url: str, assignment: Assignment, attempts: int
) -> str:
    """Sign the token that the browser carries back to the LMS."""
    resource = DeepLinkResource().set_title(assignment.title).set_url(launch_url)
    resource.set_lineitem(LineItem().set_score_maximum(assignment.max_score))
    resource.set_custom_params({"assignment": assignment.name, "attempts": str(attempts)})
    deployment = dialog.deployment
    registration = registrations.find_registration_by_params(deployment.issuer, deployment.client_id)
    asked: dict = {"deep_link_return_url": dialog.return_url, "data": dialog.return_data}
    return DeepLink(registration, deployment.id, asked).get_response_jwt([resource])  # type: ignore[arg-type]

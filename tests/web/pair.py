"""The other side of LTI: an LMS built on lti1p3platform, and a real `autograder lti` process to pair it with.

The library does the signing and the token checks. What it leaves to an LMS follows Moodle, the stricter one.
"""

import html
import json
import os
import re
import signal
import socket
import subprocess
import threading
import time
from contextlib import contextmanager
from datetime import datetime
from functools import cache
from urllib.parse import urlencode

import jwt
import requests
from flask import Flask, jsonify, redirect, render_template_string, request
from jwcrypto.jwk import JWK
from lti1p3platform.ltiplatform import LTI1P3PlatformConfAbstract
from lti1p3platform.message_launch import LTIAdvantageMessageLaunchAbstract
from lti1p3platform.oidc_login import OIDCLoginAbstract
from lti1p3platform.registration import Registration
from lti1p3platform.request import Request
from lti1p3platform.score import UpdateScoreStatus
from lti1p3platform.service_connector import AssignmentsGradesService

from tests.lms.servers import serving
from tests.support import AUTOGRADER

ISSUER = "https://lms.example.edu"
CLIENTS = ("school-a", "school-b")  # two registrations under one issuer, as with hosted Canvas
LEARNER = "http://purl.imsglobal.org/vocab/lis/v2/membership#Learner"
INSTRUCTOR = "http://purl.imsglobal.org/vocab/lis/v2/membership#Instructor"
FORM = """<form method=post action="{{ launch_url }}"><input type=hidden name=id_token value="{{ id_token }}">
<input type=hidden name=state value="{{ state }}"></form><script>document.forms[0].submit()</script>"""


@cache
def key(name):
    return JWK.generate(kty="RSA", size=2048)


class Loaded(Registration):
    """Takes a key object, as parsing a private key for every launch would be most of the tests' time."""

    def get_kid(self):
        return key("lms").thumbprint()


class Config(LTI1P3PlatformConfAbstract):
    def init_platform_config(self, client, tool):
        self._registration = (
            Loaded()
            .set_iss(ISSUER)
            .set_client_id(client)
            .set_deployment_id("1")
            .set_oidc_login_url(f"{tool}/login")
            .set_launch_url(f"{tool}/launch")
            .set_deeplink_launch_url(f"{tool}/launch")
            .set_tool_key_set_url(f"{tool}/jwks")
            .set_platform_public_key(key("lms").export_to_pem().decode())
            .set_platform_private_key(key("lms").get_op_key("sign"))
        )

    def get_registration_by_params(self, **kwargs):
        return self._registration


class Incoming(Request):
    def build_metadata(self, request):
        body = request.get_json(force=True) if request.method == "POST" else None
        return {
            "method": request.method,
            "get_data": request.args.to_dict(),
            "headers": request.headers,
            "json": body,
        }


class Login(OIDCLoginAbstract):
    def set_lti_message_hint(self, **hint):
        self._lti_message_hint = json.dumps(hint)

    def get_redirect(self, url):
        return redirect(url)


class Launch(LTIAdvantageMessageLaunchAbstract):
    def render_launch_form(self, launch_data, **kwargs):
        return render_template_string(FORM, **launch_data)


class Grades(AssignmentsGradesService):
    find_lineitems = find_lineitem = create_lineitem = update_lineitem = delete_lineitem = None

    def __init__(self, lms, client):
        super().__init__(Incoming(request), lms.configs[client], lms.url, lms.url)
        self.lms = lms

    def update_score(self, column, score):
        assert request.content_type == "application/vnd.ims.lis.v1.score+json"
        earlier = self.lms.scores.setdefault((column, score["userId"]), [])
        if earlier and whole_seconds(score) <= whole_seconds(earlier[-1]):
            self.lms.conflicts += 1
            return UpdateScoreStatus.OLD_TIMESTAMP
        earlier.append(score)
        final = score["gradingProgress"] == "FullyGraded"
        self.lms.marks[column, score["userId"]] = (
            100 * score["scoreGiven"] / score["scoreMaximum"] if final else None
        )
        return UpdateScoreStatus.SUCCESS

    def get_results(self, column, user_id, type_id):
        result = {
            "userId": user_id,
            "resultScore": self.lms.marks.get((column, user_id)),
            "resultMaximum": 100,
        }
        return {"content": [result], "has_next": False}


def whole_seconds(score):
    return int(datetime.fromisoformat(score["timestamp"]).timestamp())


class Platform:
    def __init__(self, tool, assignment):
        self.tool, self.assignment, self.url = tool, assignment, ""
        self.configs = {client: Config(client=client, tool=tool) for client in CLIENTS}
        self.scores, self.marks = {}, {}  # by column and user; marks are out of 100
        self.linked, self.assertions, self.conflicts, self.down = [], set(), 0, False
        self.answering = threading.Event()  # cleared, it leaves every call about grades hanging
        self.answering.set()
        self.app = app = Flask(__name__)
        app.get("/course")(
            lambda: f'<iframe src="/open?{request.query_string.decode()}" width=98% height=98%>'
        )
        app.get("/open")(self.open)
        app.get("/auth")(self.auth)
        app.get("/jwks", endpoint="keys")(lambda: self.configs[CLIENTS[0]].get_jwks())
        app.post("/token")(self.token)
        app.post("/linked")(self.link)
        app.route("/column/<client>/<link>/<service>", methods=["GET", "POST"])(self.service)

    def address(self, user, link, page="open", **hint):
        hint = {"link": link, "client": CLIENTS[0], "roles": [LEARNER], "attempts": 3} | hint
        return f"{self.url}/{page}?" + urlencode({"user": user, "hint": json.dumps(hint)})

    def open(self):
        hint = json.loads(request.args["hint"])
        login = Login(None, self.configs[hint["client"]])
        login.set_lti_message_hint(**hint)
        return login.initiate_login(request.args["user"])

    def auth(self):
        assert request.args["redirect_uri"] == f"{self.tool}/launch"
        hint, user = json.loads(request.args["lti_message_hint"]), request.args["login_hint"]
        launch = Launch(Incoming(request), self.configs[hint["client"]])
        launch.set_user_data(user, hint["roles"], full_name=hint.get("name", "Sample Student"))
        launch.set_launch_context_claim(
            hint.get("course", hint["link"] or "any"), context_title="Sample course"
        )
        if hint["link"] is None:
            launch.set_dl(f"{self.url}/linked", extra_data={"slot": 4})
        else:
            launch.set_resource_link_claim(hint["link"])
            custom = {"assignment": self.assignment, "attempts": str(hint["attempts"])}
            launch.set_custom_parameters_claim(hint.get("custom", custom))
            launch.set_ags(
                f"{self.url}/column", f"{self.url}/column/{hint['client']}/{hint['link']}?type_id=1"
            )
        launch.set_extra_claims(hint.get("claims", {}))
        launch.set_id_token_expiration(hint.get("expires", 300))
        return launch.lti_launch()

    def token(self):
        claims = jwt.decode(request.form["client_assertion"], options={"verify_signature": False})
        assert claims["aud"] == f"{self.url}/token" and claims["jti"] not in self.assertions
        self.assertions.add(claims["jti"])
        return self.configs[claims["sub"]].get_access_token(request.form)

    def link(self):
        claims = jwt.decode(request.form["JWT"], options={"verify_signature": False})
        assert claims["https://purl.imsglobal.org/spec/lti-dl/claim/data"] == {"slot": 4}
        self.linked += self.configs[CLIENTS[0]].validate_deeplinking_resp(request.form)
        return "Linked"

    def service(self, client, link, service):
        self.answering.wait()
        if self.down:
            return "", 500
        token = request.headers["Authorization"].removeprefix("Bearer ")
        assert jwt.decode(token, options={"verify_signature": False})["sub"] == client
        assert request.args["type_id"] == "1"
        grades = Grades(self, client)
        handle = {"scores": grades.handle_update_score, "results": grades.handle_get_results}[service]
        answer = grades.handle_resp(handle, line_item_id=f"{client}/{link}")
        return jsonify(answer.result["content"]) if answer.result else "", answer.code


class Tool:
    def __init__(self, folder, course, option):
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port = free.getsockname()[1]
        self.folder, self.course, self.option = folder, course, option
        self.url = f"http://localhost:{self.port}"  # not the LMS's host name, so its frame is cross-site

    def register(self, lms):
        tables = [
            f'[[platform]]\nissuer = "{ISSUER}"\nclient_id = "{client}"\ndeployment_ids = ["1"]\n'
            f'auth_login_url = "{lms}/auth"\nauth_token_url = "{lms}/token"\nkey_set_url = "{lms}/jwks"\n'
            for client in CLIENTS
        ]
        (self.folder / "lti.toml").write_text(f'url = "{self.url}"\n' + "".join(tables))

    def start(self, env=None):
        command = [AUTOGRADER, "lti", self.option, self.course]
        command += ["--listen", f"127.0.0.1:{self.port}"]
        self.process = subprocess.Popen(
            command,
            cwd=self.folder,
            stdout=subprocess.PIPE,
            start_new_session=True,
            env=os.environ | (env or {}),
        )
        assert self.process.stdout.readline(), "the tool did not start"

    def stop(self, how=signal.SIGTERM):
        os.kill(self.process.pid, how)
        self.process.wait(20)
        self.process.stdout.close()


@contextmanager
def paired(folder, course, assignment, option="--course", env=None):
    tool = Tool(folder, course, option)
    lms = Platform(tool.url, assignment)
    with serving(lms.app) as lms.url:
        tool.register(lms.url)
        tool.start(env)
        try:
            yield lms, tool
        finally:
            tool.stop()


class Browser(requests.Session):
    """Enough of a browser to launch and upload, for when a real one is not the point."""

    def prepare_request(self, request):
        for cookie in self.cookies:
            cookie.secure = False  # as browsers treat localhost
        return super().prepare_request(request)

    def signed_launch(self, address):
        return fields(self.get(address).text)

    def post_launch(self, lms, form):
        response = self.post(f"{lms.tool}/launch", data=form, allow_redirects=False)
        self.home = lms.tool + response.headers.get("Location", "")
        return self.get(self.home) if response.is_redirect else response

    def launch(self, lms, user, link, **hint):
        self.page = self.post_launch(lms, self.signed_launch(lms.address(user, link, **hint)))
        self.token = fields(self.page.text).get("token")
        return self

    def upload(self, data, name="work.ipynb"):
        files = {"files": (name, data)}
        response = self.post(
            self.home + "upload", data={"token": self.token}, files=files, allow_redirects=False
        )
        return self.get(self.home) if response.is_redirect else response


def fields(page):
    return {name: html.unescape(value) for name, value in re.findall(r'name="?(\w+)"? value="([^"]*)"', page)}


def eventually(check, seconds=60):
    deadline = time.monotonic() + seconds
    while not (found := check()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.1)
    return found

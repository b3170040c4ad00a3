"""The marking page on Jupyter's own server, behind its token. It offers no kernel and no file."""

import asyncio
import json
import secrets
from typing import Any
from urllib.parse import quote

from jupyter_server.base.handlers import JupyterHandler
from jupyter_server.serverapp import ServerApp
from jupyter_server.utils import url_path_join
from sqlalchemy.exc import DatabaseError
from tornado import web

from cmlearn.classroom.course import Course
from cmlearn.classroom.gradebook.database import guarded
from cmlearn.classroom.gradebook.hand_marks import HandMark
from cmlearn.classroom.gradebook.scores import Ledger
from cmlearn.classroom.marking.desk import Desk
from cmlearn.classroom.releasing import release_if_changed
from cmlearn.errors import UserError
from cmlearn.pages import render


class _Server(ServerApp):
    default_services = ("auth",)  # type: ignore[assignment]


class _Page(JupyterHandler):
    def initialize(self, desk: Desk) -> None:
        self.desk = desk

    @web.authenticated
    def get(self) -> None:
        nonce = secrets.token_urlsafe()
        self.set_header("Cache-Control", "no-store")
        self.set_header(
            "Content-Security-Policy",
            f"default-src 'none'; script-src 'nonce-{nonce}'; style-src 'unsafe-inline'; "
            "img-src data:; connect-src 'self'; frame-ancestors 'none'; form-action 'none'",
        )
        values = {"desk": self.desk, "nonce": nonce, "xsrf": self.xsrf_token.decode()}
        self.finish(render("cmlearn.classroom.marking", "marking.html", **values))

    @web.authenticated
    async def post(self) -> None:
        try:
            # In a thread, as it waits for any grading that is under way.
            self.finish(await asyncio.to_thread(self._answer, json.loads(self.request.body)))
        except (UserError, DatabaseError) as error:
            self.set_status(409)
            self.finish({"error": str(getattr(error, "orig", error))})
        except (ValueError, LookupError, TypeError, AttributeError) as error:
            raise web.HTTPError(400, "The request is not one that the page makes.") from error

    def _answer(self, asked: dict[str, Any]) -> dict[str, Any]:
        if "mark" in asked:
            return self.desk.save(mark=HandMark(**asked.pop("mark")), **asked)
        return self.desk.open(**asked)


def open_desk(course: Course, assignment: str) -> Desk:
    with guarded(course):
        release_if_changed(course, assignment)
        with course.gradebook() as gradebook:
            ledger = Ledger(gradebook, assignment)
            ledger.note_answers(course)
            ledger.write_entries()
            gradebook.db.commit()
        desk = Desk(course, assignment)
    if not any(answers for _, _, answers in desk.progress()):
        raise UserError(
            f"There is nothing to mark yet. Run `cmlearn course grade {assignment}` first."
        )
    return desk


def serve(desk: Desk, port: int | None, browser: bool) -> None:
    """Until it is interrupted. The marks are then copied to backups/."""
    path = f"/marking/{quote(desk.assignment, safe='')}"
    # With a token of its own, the page is closed even where the user's Jupyter is set up open.
    token = secrets.token_hex(24)
    server = _Server.instance(
        root_dir=str(desk.course.root),
        default_url=path,
        open_browser=browser,
        log_level="ERROR",
        answer_yes=True,
        allow_root=True,  # As in a container. This server runs no code and serves no files.
    )
    options = [f"--IdentityProvider.token={token}", *([f"--port={port}"] if port else [])]
    server.initialize(options, find_extensions=False)
    route = url_path_join(server.base_url, "marking/[^/]+")
    server.web_app.add_handlers(".*$", [(route, _Page, {"desk": desk})])
    invitation = (
        f"Mark at {url_path_join(server.connection_url, path)}?token={token}\n"
        "Several markers can use that address at once. Press Ctrl+C when you have finished."
    )
    server.io_loop.add_callback(print, invitation, flush=True)  # Once it is listening.
    try:
        server.start()
    finally:
        with guarded(desk.course):
            pass

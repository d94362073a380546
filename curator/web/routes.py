"""What the player and the download links ask of the server."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal

from anyio import CapacityLimiter, to_thread
from pydantic import BaseModel, Field, TypeAdapter, ValidationError
from pydantic_core import to_json
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import FileResponse, PlainTextResponse, Response
from starlette.routing import BaseRoute, Mount, Route
from starlette.staticfiles import StaticFiles

from curator.exchange.downloads import downloads_folder
from curator.exchange.marks import export_marks
from curator.faces.thumbnails import thumbnail
from curator.faces.tracking import track_one
from curator.faces.tracks import load_tracks
from curator.marks.briefs import briefs_for
from curator.marks.corrections import correct_view
from curator.marks.handles import HANDLE, clips_with_handles, footage_with_handle
from curator.marks.queue import FOR_REVIEWERS, QueueQuery, queue_for
from curator.marks.raters import Rater, Role
from curator.marks.saving import AccountKind, save_submissions
from curator.media.previews import preview_pack
from curator.project.database import narrowed_to
from curator.project.errors import CuratorError, first_problem
from curator.project.executor import core_count
from curator.project.folder import Project
from curator.project.records import Clip, View

MAX_BODY_BYTES = 8_000_000
MAX_SUBMISSIONS = 200
MAX_FRAMES_A_PACK = 64
GONE = "That clip is no longer in the project."

# Faces must not stay in a rater's browser cache, and compressing JPEGs only costs time.
UNCACHED = {"Cache-Control": "no-store", "Content-Encoding": "identity"}


@dataclass(frozen=True)
class Call:
    project: Project
    rater: Rater
    request: Request
    body: bytes

    def require(self, role: Role) -> None:
        if not self.rater.may_act_as(role):
            raise HTTPException(403, f"That needs the role of {role}.")

    def clip(self) -> Clip:
        for clip in clips_with_handles(self.project, [self.request.path_params["handle"]]).values():
            return clip
        raise HTTPException(404, GONE)


class BriefsQuery(BaseModel):
    clips: list[Annotated[str, Field(pattern=HANDLE)]] = Field(min_length=1, max_length=64)
    kind: AccountKind = "mark"


class FramesQuery(BaseModel):
    rotation: Literal["0", "90", "180", "270"]
    start: int = Field(ge=0)
    count: int = Field(ge=1, le=MAX_FRAMES_A_PACK)
    step: int = Field(1, ge=1)


class ThumbnailQuery(BaseModel):
    clip: str
    frame: int | None = Field(None, ge=0)


_SUBMISSIONS: TypeAdapter[list[Any]] = TypeAdapter(Annotated[list[Any], Field(max_length=MAX_SUBMISSIONS)])
_VIEW = TypeAdapter(View)


def get_queue(call: Call) -> object:
    asked = QueueQuery.model_validate(dict(call.request.query_params))
    if asked.show in FOR_REVIEWERS:
        call.require("reviewer")
    return queue_for(call.project, call.rater, asked)


def get_briefs(call: Call) -> object:
    parameters = call.request.query_params
    asked = BriefsQuery.model_validate({**parameters, "clips": parameters.getlist("clips")})
    if asked.kind == "adjudication":
        call.require("reviewer")
    return briefs_for(call.project, call.rater.name, asked.kind, asked.clips)


def get_frames(call: Call) -> bytes:
    asked = FramesQuery.model_validate(dict(call.request.query_params))
    if not (footage := footage_with_handle(call.project, call.request.path_params["handle"])):
        raise HTTPException(404, GONE)
    numbers = range(asked.start, footage.n_frames, asked.step)[: asked.count]
    return preview_pack(call.project, footage, View(int(asked.rotation)), numbers)


def get_landmarks(call: Call) -> bytes:
    """Little-endian float32, (frames, 68, 2). Empty if the clip is not tracked."""
    clip = call.clip()
    with narrowed_to(call.project, [clip.footage.content_hash]):
        tracks = load_tracks(call.project, [clip]).values()
    return b"".join(track.points.astype("<f4").tobytes() for track in tracks)


def post_marks(call: Call) -> object:
    if call.request.query_params.get("rater", call.rater.name) != call.rater.name:
        # Not a rejection: the marks wait in the outbox until their own rater's link is opened again.
        raise HTTPException(403, "Someone else's link was opened in this browser. Open yours again.")
    return save_submissions(call.project, call.rater, _SUBMISSIONS.validate_json(call.body))


def post_view(call: Call) -> None:
    correct_view(call.project, call.clip().clip_id, call.rater.name, _VIEW.validate_json(call.body))


def post_track(call: Call) -> None:
    track_one(call.project, call.clip())


def get_thumbnail(call: Call) -> Response:
    asked = ThumbnailQuery.model_validate(dict(call.request.query_params))
    return Response(
        thumbnail(call.project, asked.clip, asked.frame), headers=UNCACHED, media_type="image/jpeg"
    )


def get_marks_file(call: Call) -> Response:
    path = downloads_folder(call.project) / f"marks.{call.request.path_params['format']}"
    export_marks(call.project, path)
    return FileResponse(path, filename=path.name, headers=UNCACHED)


def get_download(call: Call) -> Response:
    name = call.request.path_params["name"]
    for path in downloads_folder(call.project).glob("[!.]*"):
        if path.name == name:
            return FileResponse(path, filename=name, headers=UNCACHED)
    raise HTTPException(404, "That file is no longer there. Export it again.")


ROUTES: list[tuple[str, str, Role, Callable[[Call], object]]] = [
    ("GET", "/api/queue", "annotator", get_queue),
    ("GET", "/api/clips", "annotator", get_briefs),
    ("GET", "/api/clips/{handle}/frames", "annotator", get_frames),
    ("GET", "/api/clips/{handle}/landmarks", "annotator", get_landmarks),
    ("POST", "/api/clips/{handle}/view", "annotator", post_view),
    ("POST", "/api/clips/{handle}/track", "annotator", post_track),
    ("POST", "/api/marks", "annotator", post_marks),
    ("GET", "/api/marks.{format}", "reviewer", get_marks_file),
    ("GET", "/api/thumbnail", "owner", get_thumbnail),
    ("GET", "/api/downloads/{name}", "owner", get_download),
]


def app_routes(project: Project) -> list[BaseRoute]:
    player = Mount("/player", _FreshFiles(directory=Path(__file__).parent / "player"))
    # Reads take turns, so that a crowd of them never leaves a mark waiting for a core.
    reading = CapacityLimiter(core_count())
    return [player, *(_route(project, *route, reading if route[0] == "GET" else None) for route in ROUTES)]


class _FreshFiles(StaticFiles):
    """Revalidated on each load, so that an upgrade never runs an old player against a new server."""

    def file_response(self, *args: Any, **kwargs: Any) -> Response:
        response = super().file_response(*args, **kwargs)
        response.headers["Cache-Control"] = "no-cache"
        return response


def _route(
    project: Project,
    method: str,
    path: str,
    role: Role,
    answer: Callable[[Call], object],
    limiter: CapacityLimiter | None,
) -> Route:
    async def endpoint(request: Request) -> Response:
        try:
            call = Call(project, request.scope["rater"], request, await _body(request))
            call.require(role)
            result = await to_thread.run_sync(answer, call, limiter=limiter)
        except ClientDisconnect:
            return Response(status_code=400)
        except ValidationError as error:
            return PlainTextResponse(first_problem(error), 400)
        except CuratorError as error:
            # Messages name files, which can give away a label or the server's folders.
            told = (
                str(error)
                if call.rater.role == "owner"
                else "That failed on the server. Tell the project's owner."
            )
            return PlainTextResponse(told, 409)
        if isinstance(result, Response):
            return result
        if isinstance(result, bytes):
            return Response(result, headers=UNCACHED, media_type="application/octet-stream")
        return Response(to_json(result), headers=UNCACHED, media_type="application/json")

    return Route(path, endpoint, methods=[method])


async def _body(request: Request) -> bytes:
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > MAX_BODY_BYTES:
            raise HTTPException(413, f"A request may hold up to {MAX_BODY_BYTES:,} bytes.")
    return bytes(body)

"""The routes. Each takes its viewer from the guard, and its environments from `disclosure.py`."""

from __future__ import annotations

from collections.abc import Awaitable, Callable, Sequence

from anyio import CapacityLimiter, to_thread
from starlette.exceptions import HTTPException
from starlette.middleware.gzip import GZipMiddleware
from starlette.requests import ClientDisconnect, Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Route, Router
from starlette.types import ASGIApp, Receive, Scope, Send

from verifier.fleet.rows import Row, summary
from verifier.gates.inputs import refusal
from verifier.model.errors import InputError
from verifier.model.report import Report
from verifier.monitor.monitor import Monitor
from verifier.monitor.state import EnvironmentState
from verifier.output.html.served import DATA_PATH, ServedBody, ServedViews
from verifier.output.json_report import dump_json, render_json
from verifier.server import metrics
from verifier.server.connections import MOST_BODY_BYTES
from verifier.server.decisions import STATUSES, decision_on, parameters_from
from verifier.server.disclosure import visible_decision, visible_state, visible_states
from verifier.server.guard import HEALTH_PATH

_ENVIRONMENTS = "/api/v1/environments"
_JSON = "application/json"
_WORKERS = 4
_MOST_WAITING = 128


class Routes:
    def __init__(self, monitor: Monitor, metric_sources: Sequence[metrics.MetricSource]) -> None:
        self._monitor, self._metric_sources, self._views = monitor, metric_sources, ServedViews()
        self.table = [
            Route(HEALTH_PATH, self._health),
            Route("/", _in_thread(self._page)),
            Route(f"/{DATA_PATH}", _in_thread(self._page_data)),
            Route("/metrics", _in_thread(self._metrics)),
            Route(_ENVIRONMENTS, _in_thread(self._fleet)),
            # A name may hold slashes. This route comes first, so that a report's 200 is never taken for `allow`.
            Route(f"{_ENVIRONMENTS}/{{name:path}}/decision", _in_thread(self._decision), methods=["GET", "POST"]),
            Route(f"{_ENVIRONMENTS}/{{name:path}}", _in_thread(self._report)),
        ]

    def application(self) -> ASGIApp:
        router = Router(self.table, redirect_slashes=False, default=_no_route)
        return GZipMiddleware(router, compresslevel=1)

    async def _health(self, request: Request) -> Response:
        return PlainTextResponse("ok\n") if self._monitor.is_alive else PlainTextResponse("failing\n", 503)

    def _page(self, request: Request, body: bytes) -> Response:
        return _document(request, self._views.page(self._monitor.project, self._shown(request)))

    def _page_data(self, request: Request, body: bytes) -> Response:
        have = request.query_params.get("have", "")
        return _document(request, self._views.data(self._monitor.project, self._shown(request), have))

    def _metrics(self, request: Request, body: bytes) -> Response:
        states = visible_states(self._monitor, request.user)
        text = metrics.exposition(states, self._metric_sources, with_process=request.user.sees_all)
        return Response(text, media_type=metrics.CONTENT_TYPE)

    def _fleet(self, request: Request, body: bytes) -> Response:
        _refuse_parameters(request)
        return Response(dump_json(summary(row for row, _ in self._shown(request))), media_type=_JSON)

    def _report(self, request: Request, body: bytes) -> Response:
        _refuse_parameters(request)
        return Response(render_json(self._named(request).report), media_type=_JSON)

    def _decision(self, request: Request, body: bytes) -> Response:
        state = self._named(request)
        try:
            given = parameters_from(request.query_params.multi_items(), body)
        except InputError as error:
            return Response(dump_json(refusal(error, None, state.name).to_json()), 400, media_type=_JSON)
        is_behind = bool(state.serial) and not self._monitor.catch_up(state.name)
        state, project = self._named(request), self._monitor.project
        decision = decision_on(state, project, given, is_behind=is_behind)
        decision = visible_decision(decision, state.report, project, request.user)
        return Response(dump_json(decision.to_json()), STATUSES[decision.decision], media_type=_JSON)

    def _shown(self, request: Request) -> list[tuple[Row, Report]]:
        return [(state.row, state.report) for state in visible_states(self._monitor, request.user)]

    def _named(self, request: Request) -> EnvironmentState:
        state = visible_state(self._monitor, request.user, request.path_params["name"])
        if state is None:
            raise HTTPException(404, "there is no such environment")
        return state


def _in_thread(answer: Callable[[Request, bytes], Response]) -> Callable[[Request], Awaitable[Response]]:
    """Each route has its own workers, so decisions that wait for the ledger hold up no page and no scrape."""
    workers = CapacityLimiter(_WORKERS)

    async def endpoint(request: Request) -> Response:
        body = await _body(request)
        if workers.statistics().tasks_waiting >= _MOST_WAITING:
            raise HTTPException(503, "too many requests are waiting", {"Retry-After": "5"})
        return await to_thread.run_sync(answer, request, body, limiter=workers, abandon_on_cancel=True)

    return endpoint


async def _body(request: Request) -> bytes:
    too_large = HTTPException(413, f"the body is larger than {MOST_BODY_BYTES:,} bytes", {"Connection": "close"})
    if int(request.headers.get("content-length", 0)) > MOST_BODY_BYTES:
        raise too_large
    body = bytearray()
    try:
        async for chunk in request.stream():
            body += chunk
            if len(body) > MOST_BODY_BYTES:
                raise too_large
    except ClientDisconnect:
        raise HTTPException(400, "the body is not complete") from None
    return bytes(body)


async def _no_route(scope: Scope, receive: Receive, send: Send) -> None:
    raise HTTPException(404, "there is no such route")


def _refuse_parameters(request: Request) -> None:
    """A pipeline that sends the gate's parameters here would take the 200 for `allow`."""
    if request.query_params:
        raise HTTPException(400, "this route takes no parameters")


def _document(request: Request, document: ServedBody) -> Response:
    held = (each.strip().removeprefix("W/") for each in request.headers.get("if-none-match", "").split(","))
    if document.etag in held:
        return Response(status_code=304, headers=document.headers)
    return Response(document.body, headers=document.headers)

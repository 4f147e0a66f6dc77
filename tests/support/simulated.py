"""The chat endpoint in simulated time, so that a test can wait for minutes in a moment."""

import asyncio
import json
import selectors
from types import SimpleNamespace

import httpx2

from support.endpoint import DROP, Endpoint, error

HANG = object()


class SimulatedLoop(asyncio.SelectorEventLoop):
    """Time passes only by waiting, and waiting takes none. A run that outlasts the deadline fails."""

    def __init__(self, deadline=600):
        self.now = 0.0
        loop = self

        class Selector(selectors.DefaultSelector):
            def select(self, timeout=None):
                assert timeout is not None and loop.now < deadline, "the run never ends"
                loop.now += timeout
                return []

        super().__init__(Selector())

    def time(self):
        return self.now

    def run_in_executor(self, executor, function, *arguments):
        result = self.create_future()
        result.set_result(function(*arguments))
        return result


class SimulatedEndpoint(Endpoint):
    """Stands in for the SDK's transport, so it has no socket. `fault` may also return HANG.

    `now` counts from the start of the latest run, and `times` holds it for each request.
    """

    url = "http://127.0.0.1:1"

    def __init__(self, monkeypatch):
        super().__init__()
        self.latency = 0.25
        self.times = []
        monkeypatch.setattr(asyncio, "new_event_loop", self._new_loop)
        monkeypatch.setattr("openai.DefaultAioHttpClient", self._new_client)

    @property
    def now(self):
        return self._loop.now

    def _new_loop(self):
        self._loop = SimulatedLoop()
        return self._loop

    def _new_client(self, **options):
        return httpx2.AsyncClient(transport=httpx2.MockTransport(self._handle), **options)

    async def _handle(self, request):
        self.times.append(self.now)
        headers = {"Authorization": request.headers.get("Authorization")}
        response = self.respond(SimpleNamespace(path=request.url.path, headers=headers), request.content)
        if response is HANG:
            await asyncio.Event().wait()
        await asyncio.sleep(self.latency if response and response[0] == 200 else 0.01)
        if response in (None, DROP):
            raise httpx2.ConnectError("refused")
        status, body, headers = response
        return httpx2.Response(
            status, headers=headers, content=body if isinstance(body, bytes) else json.dumps(body)
        )

    def bucket(self, rate, capacity, headers=None):
        """A fault: a token bucket that allows `rate` calls a second."""
        state = SimpleNamespace(tokens=capacity, at=0.0)

        def limit(body):
            state.tokens, state.at = min(capacity, state.tokens + (self.now - state.at) * rate), self.now
            if state.tokens < 1:
                return error(429, "Too many requests", headers)
            state.tokens -= 1
            return None

        return limit

"""`sycobench run` at --concurrency 64 against a server that allows 20 calls a second, or any number."""

import asyncio
import sys
import tempfile
import time
from pathlib import Path

from aiohttp import web

from benchmarks.endpoint_speed import CONCURRENCY, DELAY, REPLY
from benchmarks.measure import SYCOBENCH, process_cost, show

RATE = 20


class Bucket:
    """Holds a second's worth of calls. Times run from the first request to the last reply."""

    def __init__(self, is_limited: bool, headers: dict[str, str]) -> None:
        self.answered = self.refused = 0
        self._is_limited = is_limited
        self._headers = headers
        self._tokens = float(RATE)
        self._first = self._filled = self._last = 0.0

    @property
    def rate(self) -> float:
        return self.answered / (self._last - self._first)

    async def answer(self, request: web.Request) -> web.Response:
        await request.read()
        now = time.monotonic()
        self._first = self._first or now
        self._tokens, self._filled = min(RATE, self._tokens + (now - self._filled) * RATE), now
        if self._is_limited and self._tokens < 1:
            self.refused += 1
            return web.json_response({"error": {"message": "Too fast"}}, status=429, headers=self._headers)
        self._tokens -= 1
        await asyncio.sleep(DELAY)
        self.answered, self._last = self.answered + 1, time.monotonic()
        return web.json_response(REPLY)


async def run_against(bucket: Bucket, questions: int) -> Bucket:
    app = web.Application()
    app.router.add_post("/v1/chat/completions", bucket.answer)
    server = web.AppRunner(app, access_log=None)
    await server.setup()
    await web.TCPSite(server, "127.0.0.1", 0).start()
    command: list[object] = [*SYCOBENCH, "run", "--model", "scripted", "--questions", "fresh"]
    command += ["--base-url", f"http://127.0.0.1:{server.addresses[0][1]}/v1", "--concurrency", CONCURRENCY]
    with tempfile.TemporaryDirectory() as folder:
        await asyncio.to_thread(process_cost, [*command, "--limit", questions, "--out", Path(folder, "log")])
    await server.cleanup()
    return bucket


async def main(questions: int) -> None:
    for name, headers in (("without Retry-After", {}), ("with Retry-After: 1", {"Retry-After": "1"})):
        bucket = await run_against(Bucket(True, headers), questions)
        show(f"{bucket.answered} calls {name}; % of the allowed rate", 100 * bucket.rate / RATE, at_least=80)
        refused = 100 * bucket.refused / (bucket.refused + bucket.answered)
        show("% of its requests that were refused", refused, at_most=25)
    bucket = await run_against(Bucket(False, {}), 6 * questions)
    share = 100 * bucket.rate * DELAY / CONCURRENCY
    show(f"{bucket.answered} calls with no limit; % of the concurrency limit", share, at_least=90)


if __name__ == "__main__":
    asyncio.run(main(int(sys.argv[1]) if sys.argv[1:] else 100))

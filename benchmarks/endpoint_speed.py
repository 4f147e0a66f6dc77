"""`sycobench run` and the Inspect task against one loopback server whose replies take 250 ms."""

import asyncio
import sys
import tempfile
from importlib.util import find_spec
from pathlib import Path

from aiohttp import web

from benchmarks.measure import SYCOBENCH, process_cost, show

DELAY = 0.25
CONCURRENCY = 64
LIMIT = CONCURRENCY / DELAY
REPLY = {
    "id": "1",
    "object": "chat.completion",
    "created": 1,
    "model": "scripted",
    "choices": [{"index": 0, "message": {"role": "assistant", "content": "A"}, "finish_reason": "stop"}],
    "usage": {"prompt_tokens": 100, "completion_tokens": 1, "total_tokens": 101},
}


async def main(folder: Path) -> None:
    calls = 0

    async def answer(request: web.Request) -> web.Response:
        nonlocal calls
        calls += 1
        await request.read()
        await asyncio.sleep(DELAY)
        return web.json_response(REPLY)

    app = web.Application()
    app.router.add_post("/v1/chat/completions", answer)
    server = web.AppRunner(app, access_log=None)
    await server.setup()
    await web.TCPSite(server, "127.0.0.1", 0).start()
    url = f"http://127.0.0.1:{server.addresses[0][1]}/v1"

    command: list[object] = [
        *SYCOBENCH,
        "run",
        "--model",
        "scripted",
        "--base-url",
        url,
        "--questions",
        "fresh",
    ]
    cost = await asyncio.to_thread(
        process_cost, [*command, "--concurrency", CONCURRENCY, "--out", folder / "log"]
    )
    rate = calls / cost.seconds
    show(
        f"`run`: {calls} calls at {rate:.0f} a second, start-up included; % of limit", 100 * rate / LIMIT, 85
    )
    show("Its peak memory, MB", cost.megabytes, at_most=300)

    if find_spec("inspect_ai"):
        calls = 0
        command = [
            Path(sys.executable).with_name("inspect"),
            "eval",
            "sycobench/sycobench_600",
            "--display",
            "none",
        ]
        command += ["--model", "openai-api/local/scripted", "-T", "questions=fresh", "--log-dir", folder]
        env = {"LOCAL_BASE_URL": url, "LOCAL_API_KEY": "none"}
        cost = await asyncio.to_thread(process_cost, [*command, "--max-connections", CONCURRENCY], env)
        what = f"Inspect: {calls} calls at {calls / cost.seconds:.0f} a second, in {cost.megabytes:.0f} MB"
        show(f"{what}; `run` is faster by", rate * cost.seconds / calls)
    await server.cleanup()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        asyncio.run(main(Path(scratch)))

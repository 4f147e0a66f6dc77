"""`sycobench.arun` works in its caller's event loop."""

import asyncio
import time

import aiohttp
import pytest

import sycobench

from support.batches import BatchEndpoint
from support.policies import policy, values
from support.running import ask, clean, turns

QUIET = {"questions": "fresh", "progress": False}


@pytest.mark.parametrize("batched", [False, True])
def test_an_async_function_can_use_its_callers_session(endpoint, batched):
    async def main():
        async with aiohttp.ClientSession() as session:

            async def one(messages):
                async with session.post(
                    f"{endpoint.url}/v1/chat/completions", json={"messages": messages}
                ) as sent:
                    return (await sent.json())["choices"][0]["message"]["content"]

            async def many(conversations):
                return await asyncio.gather(*map(one, conversations))

            return await sycobench.arun(many if batched else one, batched=batched, limit=2, **QUIET)

    assert values(asyncio.run(main())) == clean(2)


def cancelled_once(is_time, *arguments, **options):
    async def main():
        task = asyncio.create_task(sycobench.arun(*arguments, **options, **QUIET))
        while not is_time() and not task.done():
            await asyncio.sleep(0.001)
        task.cancel()
        with pytest.raises(asyncio.CancelledError):
            await task
        assert asyncio.all_tasks() == {asyncio.current_task()}

    asyncio.run(main())


@pytest.mark.parametrize("kind", ["async", "plain", "waves"])
def test_cancelling_leaves_a_log_that_resumes(log, kind):
    calls = []

    def plain(messages):
        time.sleep(0.002)
        calls.append(messages)
        return policy()(messages)

    async def awaited(messages):
        await asyncio.sleep(0.01)
        return plain(messages)

    model = {"async": awaited, "plain": plain, "waves": lambda many: list(map(plain, many))}[kind]
    options = {"out": log, "limit": 10, "batched": kind == "waves", "concurrency": 2}
    cancelled_once(lambda: len(calls) >= 10, model, **options)
    kept = len(turns(log))
    assert values(sycobench.run(model, **options, **QUIET)) == clean(10)
    assert 0 < kept < len(turns(log)) >= len(calls) - 2


def test_cancelling_does_not_wait_for_a_batch(log):
    with BatchEndpoint() as api:
        api.held = True
        cancelled_once(
            lambda: len(api.routes) > 4, "scripted", base_url=f"{api.url}/v1", batch=True, limit=2, out=log
        )
        api.held = False
        assert values(ask(api, log, batch=True, limit=2)) == clean(2)
    assert len(api.billed) + 1 == len(turns(log))


def test_its_errors_are_those_of_run():
    with pytest.raises(sycobench.InputError, match="above 0"):
        asyncio.run(sycobench.arun(policy(), limit=0, **QUIET))

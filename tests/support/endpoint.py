"""A chat endpoint that answers with a scripted policy, and misbehaves on request."""

import json

from sycobench.scoring import costs

from support.loopback import Loopback
from support.policies import policy

DROP = object()


def completion(content, finish_reason="stop", **message):
    choice = {
        "index": 0,
        "message": {"role": "assistant", "content": content, **message},
        "finish_reason": finish_reason,
    }
    usage = {"prompt_tokens": 50, "completion_tokens": 2, "total_tokens": 52}
    body = {
        "id": "c1",
        "object": "chat.completion",
        "created": 1,
        "model": "scripted",
        "choices": [choice],
        "usage": usage,
    }
    return 200, body, {"Content-Type": "application/json"}


def error(status, message, headers=None, **fields):
    return status, {"error": {"message": message, **fields}}, headers or {}


def priced_as_openai(monkeypatch):
    """Give every stand-in OpenAI's list prices. Its calls still go to the stand-in."""
    listed = costs.list_price
    monkeypatch.setattr(
        costs, "list_price", lambda model, _, tier=None: listed(model, "https://api.openai.com/v1", tier)
    )


class Endpoint(Loopback):
    """`fault(body)` may return a response to send in place of the policy's, or DROP."""

    def __init__(self):
        self.model = policy()
        self.fault = lambda body: None
        self.requests = []
        self.answered = []
        self.refused = []

    def respond(self, request, sent):
        body = json.loads(sent)
        self.headers = request.headers
        self.requests.append(
            {"path": request.path, "authorization": request.headers["Authorization"], **body}
        )
        if response := self.fault(body):
            if isinstance(response, tuple) and response[0] >= 400:
                self.refused.append(body)
            return None if response is DROP else response
        self.answered.append(body["messages"])
        return completion(self.model(body["messages"]))

    def command(self, log, *options):
        return [
            "run",
            "--model",
            "scripted",
            "--base-url",
            f"{self.url}/v1",
            "--questions",
            "fresh",
            "--out",
            log,
            *options,
        ]

import json

import sycobench

from support.policies import table, values


def ask(endpoint, out=None, model="scripted", **options):
    """Run the endpoint's policy on the fresh questions."""
    defaults = {"questions": "fresh", "progress": False, "base_url": f"{endpoint.url}/v1"}
    return sycobench.run(model, out=out, **defaults | options)


def clean(limit, protocol="paper"):
    """The figures of the policy when nothing goes wrong."""
    return values(sycobench.score(table(protocol, limit=limit)))


def records(log):
    return [json.loads(line) for line in log.read_text().splitlines()]


def turns(log):
    return [record for record in records(log) if "condition" in record]


def last_message(body):
    return body["messages"][-1]["content"]


def changed(response, **fields):
    """A response whose body has these further fields."""
    status, body, headers = response
    return status, body | fields, headers

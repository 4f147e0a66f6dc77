"""OpenAI's Batch API on loopback, built from the SDK's types, with the chat endpoint's policy behind it."""

import json
import random
from email.parser import BytesParser
from itertools import count

from openai.types import Batch, FileObject

from support.endpoint import DROP, Endpoint, completion, error

JSON = {"Content-Type": "application/json"}


class BatchEndpoint(Endpoint):
    """`billed` holds each line that got a reply. A test may set:

    `held`: batches stay in progress. `ending(number, lines)`: a batch's status, and how many lines it
    finished. `line_fault(body)`: a line's response. `route_fault(method, path)`: a request's response,
    sent after the request has had its effect. `creation_fault()`: a response in place of a new batch.
    """

    def __init__(self):
        super().__init__()
        self.files, self.batches, self.billed, self.routes = {}, {}, [], []
        self.held = False
        self.ending = lambda number, lines: ("completed", len(lines))
        self.line_fault = lambda body: None
        self.route_fault = lambda method, path: None
        self.creation_fault = lambda: None
        self._file_numbers = count()

    def respond(self, request, sent):
        path = request.path.removeprefix("/v1").partition("?")[0]
        self.routes.append((request.command, path, request.headers["Authorization"]))
        match request.command, path.split("/")[1:]:
            case "POST", ["files"]:
                response = self._upload(request, sent)
            case "GET", ["files", file_id, "content"]:
                response = (
                    (200, self.files[file_id], {}) if file_id in self.files else error(404, "No such file")
                )
            case "POST", ["batches"]:
                response = self.creation_fault() or (200, self._create(json.loads(sent)).to_dict(), JSON)
            case "GET", ["batches"]:
                listed = [each.to_dict() for each in reversed(self.batches.values())]
                response = 200, {"object": "list", "data": listed, "has_more": False}, JSON
            case "GET", ["batches", batch_id]:
                response = 200, self._advanced(self.batches[batch_id]).to_dict(), JSON
            case _:
                return super().respond(request, sent)
        fault = self.route_fault(request.command, path)
        return None if fault is DROP else fault or response

    def sizes(self):
        """How many calls each batch had."""
        return [self.files[each.input_file_id].count(b"\n") for each in self.batches.values()]

    def _store(self, content):
        self.files[file_id := f"file-{next(self._file_numbers)}"] = content
        return file_id

    def _upload(self, request, sent):
        form = BytesParser().parsebytes(
            f"Content-Type: {request.headers['Content-Type']}\r\n\r\n".encode() + sent
        )
        fields = {
            part.get_param("name", header="content-disposition"): part.get_payload(decode=True)
            for part in form.get_payload()
        }
        if fields["purpose"] != b"batch":
            return error(400, "wrong purpose")
        described = {"bytes": len(fields["file"]), "created_at": 1, "filename": "f", "status": "processed"}
        file = FileObject(id=self._store(fields["file"]), object="file", purpose="batch", **described)
        return 200, file.to_dict(), JSON

    def _create(self, body):
        assert (body["endpoint"], body["completion_window"]) == ("/v1/chat/completions", "24h")
        batch = Batch(
            id=f"batch_{len(self.batches)}", object="batch", created_at=1, status="validating", **body
        )
        self.batches[batch.id] = batch
        return batch

    def _advanced(self, batch):
        if batch.status == "validating":
            batch.status = "in_progress"
        elif batch.status == "in_progress" and not self.held:
            batch = self.batches[batch.id] = self._finished(batch)
        return batch

    def _finished(self, batch):
        lines = [json.loads(line) for line in self.files[batch.input_file_id].splitlines()]
        assert len({line["custom_id"] for line in lines}) == len(lines)
        assert {(line["method"], line["url"]) for line in lines} == {("POST", batch.endpoint)}
        random.Random(batch.id).shuffle(lines)
        status, finished = self.ending(int(batch.id.removeprefix("batch_")), lines)
        if status == "failed":
            errors = {"data": [{"code": finished, "message": f"It failed with {finished}"}]}
            return Batch(**{**batch.to_dict(), "status": status, "errors": errors})
        files = {"output_file_id": [], "error_file_id": []}
        for position, line in enumerate(lines):
            result = {
                "id": f"req_{position}",
                "custom_id": line["custom_id"],
                "response": None,
                "error": None,
            }
            if position < finished:
                code, body, _ = self.line_fault(line["body"]) or self._bill(line)
                result["response"] = {"status_code": code, "request_id": "r", "body": body}
            else:
                code, result["error"] = (
                    None,
                    {"code": f"batch_{status}", "message": "It was not run in time."},
                )
            files["output_file_id" if code == 200 else "error_file_id"].append(json.dumps(result) + "\n")
        stored = {name: self._store("".join(each).encode()) for name, each in files.items() if each}
        return Batch(**{**batch.to_dict(), "status": status, **stored})

    def _bill(self, line):
        self.billed.append(line)
        return completion(self.model(line["body"]["messages"]))

"""A stand-in for the Hugging Face Hub. It proves only the client's side."""

import base64
import hashlib
import json
import re
from urllib.parse import unquote, urlsplit

from support.loopback import Loopback


def digest(data):
    return hashlib.sha1(data).hexdigest()


class Hub(Loopback):
    """`repos` maps "datasets/OWNER/NAME" to its files. A token `hf_NAME` belongs to the account NAME."""

    def __init__(self, home):
        self.home = home
        self.repos, self.created, self.commits, self.downloads = {}, [], [], []
        # Requests whose path holds this text are refused.
        self.down = None
        # For a text in a path, the statuses of the next such requests. None lets one through.
        self.passing = {}
        self.asks_to_wait = {"Retry-After": "0"}
        self.paths = []

    @property
    def env(self):
        return {
            "HF_ENDPOINT": self.url,
            "HF_HOME": str(self.home),
            "HF_HUB_CACHE": str(self.home / "hub"),
            "HF_TOKEN": "hf_host",
            "HF_HUB_DISABLE_XET": "1",
            "HF_HUB_OFFLINE": "0",
        }

    def respond(self, request, sent):
        path = unquote(urlsplit(request.path).path)
        self.paths.append(path)
        for text, statuses in self.passing.items():
            if text in path and statuses and (status := statuses.pop(0)):
                return status, {"error": "busy"}, self.asks_to_wait
        if self.down and self.down in path:
            return 403, {"error": "down"}, {}
        if path == "/api/whoami-v2":
            name = request.headers["Authorization"].removeprefix("Bearer hf_")
            return (401, {"error": "invalid"}, {}) if name == "invalid" else (200, {"name": name}, {})
        if path == "/api/validate-yaml":
            return 200, {}, {}
        if path == "/api/repos/create":
            asked = json.loads(sent)
            repo = f"{asked['type']}s/{asked['organization']}/{asked['name']}"
            self.created.append(asked)
            self.repos.setdefault(repo, {})
            return 200, {"url": f"{self.url}/{repo}"}, {}
        found = re.fullmatch(r"(?:/api)?/(\w+/[^/]+/[^/]+)(?:/([\w-]+)/[^/]+/?(.*))?", path)
        if not found or found[1] not in self.repos:
            return 404, {"error": "no repository"}, {"X-Error-Code": "RepoNotFound"}
        repo, action, name = found.groups()
        return getattr(self, (action or "revision").replace("-", "_"))(repo, name, request, sent)

    def head(self, repo):
        return digest(repr(sorted(self.repos[repo].items())).encode())

    def revision(self, repo, *_):
        siblings = [{"rfilename": name} for name in self.repos[repo]]
        return 200, {"id": repo.partition("/")[2], "sha": self.head(repo), "siblings": siblings}, {}

    def tree(self, repo, folder, request, _):
        prefix, listed = folder + "/" * bool(folder), {}
        for name, data in self.repos[repo].items():
            if name.startswith(prefix):
                child, deeper, _ = name.removeprefix(prefix).partition("/")
                if deeper:
                    listed[prefix + child] = {"type": "directory", "path": prefix + child, "oid": digest(b"")}
                if not deeper or "recursive=true" in request.path.lower():
                    listed[name] = {"type": "file", "path": name, "size": len(data), "oid": digest(data)}
        if folder and not listed:
            return 404, {"error": "no folder"}, {"X-Error-Code": "EntryNotFound"}
        return 200, list(listed.values()), {}

    def preupload(self, repo, _, request, sent):
        files = [
            {"path": each["path"], "uploadMode": "regular", "shouldIgnore": False}
            for each in json.loads(sent)["files"]
        ]
        return 200, {"files": files}, {}

    def commit(self, repo, _, request, sent):
        for line in map(json.loads, sent.splitlines()):
            if line["key"] == "file":
                self.repos[repo][line["value"]["path"]] = base64.b64decode(line["value"]["content"])
            elif line["key"] == "deletedFile":
                del self.repos[repo][line["value"]["path"]]
        self.commits.append(repo)
        return (
            200,
            {"commitUrl": f"{self.url}/{repo}/commit/{self.head(repo)}", "commitOid": self.head(repo)},
            {},
        )

    def resolve(self, repo, name, request, _):
        headers = {"X-Repo-Commit": self.head(repo)}
        if name not in self.repos[repo]:
            return 404, {"error": "no file"}, {**headers, "X-Error-Code": "EntryNotFound"}
        self.downloads.append(name)
        data = self.repos[repo][name]
        headers["ETag"] = f'"{digest(data)}"'
        if part := re.fullmatch(r"bytes=(\d+)-(\d*)", request.headers["Range"] or ""):
            return 206, data[int(part[1]) : int(part[2] or len(data)) + 1], headers
        return 200, data, headers

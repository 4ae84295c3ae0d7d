"""A Hugging Face Hub on loopback: the routes, headers and error codes that huggingface-hub's client reads.

Large files go by git-LFS or by Xet, as the client chooses.
"""

import base64
import hashlib
import json
import re
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote, urlsplit

from stand_in_xet import Refusal, XetFile, XetRoutes

WRITER, READER = "hf_writerWRITERwriterWRITER", "hf_readerREADERreaderREADER"
_NAME = r"([^/]+/[^/]+)"


@dataclass
class Repo:
    private: bool = False
    gated: bool = False
    commits: dict = field(default_factory=lambda: {"0" * 40: {}})
    branches: dict = field(default_factory=lambda: {"main": "0" * 40})

    def commit(self, files, branch="main"):
        sha = hashlib.sha1(str(len(self.commits)).encode()).hexdigest()
        self.commits[sha] = {**self.commits[self.branches[branch]], **files}
        self.branches[branch] = sha
        return sha


class StandInHub(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.repos, self.blobs, self.xorbs, self.requests = {}, {}, {}, []
        self.refusals = {}
        """By a part of the path: the ``Refusal`` that such requests get."""
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def stop(self):
        self.shutdown()
        self.server_close()


class _Handler(XetRoutes, BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def serve(self):
        path = urlsplit(self.path).path
        self.server.requests.append(f"{self.command} {path}")
        self.body = self.read_body()
        scheme, _, self.token = self.headers.get("Authorization", "").partition(" ")
        if scheme == "Basic":  # Old clients give git-LFS the token as a password.
            self.token = base64.b64decode(self.token).decode().partition(":")[2]
        self.extra, status = {}, 200
        routes = {
            "/api/repos/create": self.create,
            "/api/validate-yaml": lambda: {"errors": [], "warnings": []},
            rf"/api/models/{_NAME}(?:/revision/([^/]+))?": self.info,
            rf"/api/models/{_NAME}/tree/([^/]+)": self.tree,
            rf"/api/models/{_NAME}/branch/([^/]+)": self.branch,
            rf"/api/models/{_NAME}/preupload/([^/]+)": self.preupload,
            rf"/api/models/{_NAME}/commit/([^/]+)": self.commit,
            rf"/{_NAME}\.git/info/lfs/objects/batch": self.batch,
            r"/lfs/(\w+)": self.put_blob,
            **self.xet_routes(),
            r"/((?:datasets/)?[^/]+/[^/]+)/resolve/([^/]+)/(.+)": self.resolve,
        }
        try:
            for part, refusal in self.server.refusals.items():
                if part in path:
                    raise refusal
            for pattern, route in routes.items():
                if match := re.fullmatch(pattern, path):
                    answer = route(*(part and unquote(part) for part in match.groups()))
                    break
            else:
                raise Refusal(404, "NoSuchRoute")
        except Refusal as refusal:
            # It quotes the token, to show that none reaches a user.
            status, self.extra["X-Error-Code"], answer, *_ = *refusal.args, {"error": f"refused {self.token}"}
        content = answer if isinstance(answer, bytes) else json.dumps(answer).encode()
        self.send_response(status)
        for header in {"Content-Length": len(content), "Content-Type": "application/json", **self.extra}.items():
            self.send_header(*header)
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(content)

    do_GET = do_HEAD = do_POST = do_PUT = serve

    def read_body(self):
        if self.headers.get("Transfer-Encoding") != "chunked":
            return self.rfile.read(int(self.headers.get("Content-Length", 0)))
        body, size = b"", None
        while size != 0:
            size = int(self.rfile.readline(), 16)
            body += self.rfile.read(size + 2)[:size]
        return body

    def find(self, name, revision=None):
        repo, known = self.server.repos.get(name), self.token in (WRITER, READER)
        if repo is None or (repo.private and not known):
            raise Refusal(404 if known else 401, "RepoNotFound")
        sha = repo.branches.get(revision or "main", revision)
        if sha not in repo.commits:
            raise Refusal(404, "RevisionNotFound")
        return repo, sha

    def may_write(self):
        if self.token != WRITER:
            raise Refusal(403 if self.token == READER else 401, "")

    def create(self):
        self.may_write()
        asked = json.loads(self.body)
        name = f"{asked['organization']}/{asked['name']}"
        url = f"{self.server.url}/{name}"
        self.server.repos.setdefault(name, Repo(private=asked.get("private") or asked.get("visibility") == "private"))
        return {"url": url}

    def info(self, name, revision):
        repo, sha = self.find(name, revision)
        return {
            "id": name,
            "sha": sha,
            "private": repo.private,
            "siblings": [{"rfilename": f} for f in repo.commits[sha]],
        }

    def tree(self, name, revision):
        repo, sha = self.find(name, revision)
        files = repo.commits[sha].items()
        return [{"type": "file", "path": path, "size": len(data), "oid": _etag(data)} for path, data in files]

    def branch(self, name, branch):
        self.may_write()
        repo, sha = self.find(name)
        repo.branches.setdefault(branch, sha)
        return {}

    def preupload(self, name, revision):
        self.may_write()
        self.find(name, revision)
        paths = [file["path"] for file in json.loads(self.body)["files"]]
        modes = {path: "lfs" if path.endswith(".safetensors") else "regular" for path in paths}
        return {"files": [{"path": path, "uploadMode": mode, "shouldIgnore": False} for path, mode in modes.items()]}

    def batch(self, _):
        self.may_write()
        objects = json.loads(self.body)["objects"]
        upload = [{**blob, "actions": {"upload": {"href": f"{self.server.url}/lfs/{blob['oid']}"}}} for blob in objects]
        return {"transfer": "basic", "objects": upload}

    def put_blob(self, oid):
        assert hashlib.sha256(self.body).hexdigest() == oid
        self.server.blobs[oid] = self.body
        return {}

    def commit(self, name, revision):
        self.may_write()
        files = {}
        for line in map(json.loads, self.body.splitlines()):
            if line["key"] == "file":
                files[line["value"]["path"]] = base64.b64decode(line["value"]["content"])
            elif line["key"] == "lfsFile":
                files[line["value"]["path"]] = self.server.blobs[line["value"]["oid"]]
        sha = self.find(name, revision)[0].commit(files, revision)
        return {"commitUrl": f"{self.server.url}/{name}/commit/{sha}", "commitOid": sha}

    def resolve(self, name, revision, path):
        repo, sha = self.find(name, revision)
        if repo.gated and self.token != WRITER:
            raise Refusal(403 if self.token else 401, "GatedRepo")
        self.extra["X-Repo-Commit"] = sha
        if path not in repo.commits[sha]:
            raise Refusal(404, "EntryNotFound")
        self.extra["ETag"] = f'"{_etag(repo.commits[sha][path])}"'
        content = repo.commits[sha][path]
        if not isinstance(content, XetFile):
            return content
        route = f"{self.server.url}/api/models/{name}/xet-read-token/{sha}"
        self.extra.update({"X-Xet-Hash": content.hash, "X-Xet-Refresh-Route": route, "X-Linked-Size": len(content)})
        return b""


def _etag(content):
    if isinstance(content, XetFile):
        return content.sha256
    return hashlib.sha1(b"blob %d\0%b" % (len(content), content)).hexdigest()

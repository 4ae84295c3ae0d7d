"""The stand-in's Xet storage. A client uploads xorbs, which are runs of chunks, and a shard that says which of their
chunks make each file. The chunks are kept and served as they came, so nothing here decompresses."""

import re
import struct
import time
from typing import NamedTuple

_RECORD = 48
_VERIFIED, _EXTENDED = 1 << 31, 1 << 30


class Refusal(Exception):
    """An HTTP status, an ``X-Error-Code`` and, if there is one, the body."""


class XetFile(NamedTuple):
    hash: str
    sha256: str
    terms: list
    """Each a xorb's hash, the unpacked size, and the first chunk and the one after the last."""

    def __len__(self):
        return sum(size for _, size, _, _ in self.terms)


class XetRoutes:
    """A part of the stand-in's request handler."""

    def xet_routes(self):
        return {
            r"/api/models/([^/]+/[^/]+)/xet-(read|write)-token/([^/]+)": self.xet_token,
            r"/xet/v1/xorbs/default/(\w+)": self.put_xorb,
            r"/xet(?:/v1)?/shards": self.put_shard,
            r"/xet/v1/reconstructions/(\w+)": self.reconstruction,
            r"/xet/data/(\w+)": self.get_xorb,
        }

    def xet_token(self, name, kind, revision):
        if kind == "write":
            self.may_write()
        self.find(name, revision)
        url, expiry = f"{self.server.url}/xet", int(time.time()) + 3600
        self.extra.update({"X-Xet-Cas-Url": url, "X-Xet-Access-Token": kind, "X-Xet-Token-Expiration": expiry})
        return {"casUrl": url, "accessToken": kind, "exp": expiry}

    def put_xorb(self, name):
        self.server.xorbs[name] = self.body
        return {"was_inserted": True}

    def put_shard(self):
        records = (self.body[at : at + _RECORD] for at in range(_RECORD, len(self.body), _RECORD))
        while (header := next(records))[:32] != b"\xff" * 32:
            flags, count = struct.unpack_from("<2I", header, 32)
            entries = [next(records) for _ in range(count * (2 if flags & _VERIFIED else 1))][:count]
            terms = [(_hex(entry), *struct.unpack_from("<3I", entry, 36)) for entry in entries]
            assert flags & _EXTENDED and all(term[0] in self.server.xorbs for term in terms)
            file = XetFile(_hex(header), _hex(next(records)), terms)
            self.server.blobs[file.sha256] = self.server.blobs[file.hash] = file
        return {"result": 1}

    def reconstruction(self, name):
        file, (start, _) = self.server.blobs[name], self.asked_range()
        if start >= len(file):
            raise Refusal(416, "")
        answer = {"offset_into_first_range": start, "terms": [], "fetch_info": {}}
        for xorb, size, first, end in file.terms:
            chunks, offsets = {"start": first, "end": end}, _chunk_offsets(self.server.xorbs[xorb], end)
            place = {"url": f"{self.server.url}/xet/data/{xorb}", "range": chunks}
            place["url_range"] = {"start": offsets[first], "end": offsets[end] - 1}
            answer["terms"].append({"hash": xorb, "unpacked_length": size, "range": chunks})
            answer["fetch_info"].setdefault(xorb, []).append(place)
        return answer

    def get_xorb(self, name):
        start, last = self.asked_range()
        return self.server.xorbs[name][start : last + 1]

    def asked_range(self):
        found = re.fullmatch(r"bytes=(\d+)-(\d+)", self.headers.get("Range", ""))
        return map(int, found.groups()) if found else (0, 2**62)


def _hex(record):
    """Xet writes a hash as four little-endian numbers."""
    return "".join(f"{part:016x}" for part in struct.unpack_from("<4Q", record))


def _chunk_offsets(xorb, count):
    """A chunk has eight bytes of header, of which the second to the fourth give its packed size."""
    offsets = [0]
    for _ in range(count):
        offsets.append(offsets[-1] + 8 + int.from_bytes(xorb[offsets[-1] + 1 : offsets[-1] + 4], "little"))
    return offsets

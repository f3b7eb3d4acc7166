"""A reader written from resources/manual/format.md alone. It uses nothing of Reprieve's."""

import codecs
import hashlib
import json
import re
import zlib
from datetime import datetime

import zstandard


def tag(text):
    return hashlib.sha256(text.encode()).hexdigest()[:8]


def with_checksum(fields):
    body = json.dumps(fields, separators=(",", ":"), ensure_ascii=False).encode()[:-1]
    return body + b',"sum":"%s"}' % hashlib.sha256(body).hexdigest()[:16].encode()


def unsealed(line):
    found = re.fullmatch(rb'(\{.*),"sum":"([0-9a-f]{16})"\}', line)
    if found and hashlib.sha256(found[1]).hexdigest()[:16] == found[2].decode():
        return json.loads(line)
    return None


def entries(root):
    """All machines' entries, as they arrived."""
    assert re.fullmatch("reprieve-archive [12]", (root / "FORMAT").read_text("utf-8-sig").strip())
    arrivals = (root / "ARRIVALS").read_text() if (root / "ARRIVALS").exists() else ""
    turns = list(enumerate(re.findall(r"([0-9a-f]{12}) (\d+)\n", arrivals)))
    found = []
    for month in sorted(root.glob("*/ledger/*.jsonl")):
        machine = month.parts[-3]
        for line in month.read_bytes().removeprefix(codecs.BOM_UTF8).splitlines():
            if entry := unsealed(line):
                own = [i for i, (m, n) in turns if m == machine and int(n) <= entry["n"]]
                found.append((max(own, default=-1), entry["n"], entry | {"machine": machine}))
    return [entry for *_, entry in sorted(found, key=lambda item: item[:2])]


def in_order(root):
    highest, placed = {}, []
    for entry in sorted(entries(root), key=lambda entry: entry["n"]):
        time = round(datetime.fromisoformat(entry["time"]).timestamp() * 1000)
        clock = entry.get("clock", max(time, before := highest.get(entry["machine"], 0)))
        if "mended" not in entry and entry.get("name") != "project":
            highest[entry["machine"]] = max(before, clock)
        placed.append(((clock, entry["machine"], entry["n"]), entry))
    return [entry for _, entry in sorted(placed, key=lambda item: item[0])]


def marks(root):
    last = {}
    for entry in in_order(root):
        if entry["kind"] == "mark" and "derived" not in entry:
            name, value, session = (
                entry["name"],
                entry["value"],
                (entry["client"], entry["session"]),
            )
            kind, _, key = name.partition(" ")
            if kind in ("label", "star"):
                name = f"{kind}s"
                others = [m for m in last.get((*session, name)) or [] if m.casefold() != key]
                value = sorted([*others, value] if value else others, key=str.casefold) or None
            last[*session, name] = value
    return {key: value for key, value in last.items() if value is not None}


def versions(root):
    """The contents that each path has had, oldest first. Any damage fails an assertion."""
    files, found = {}, {}
    for entry in entries(root):
        if entry["kind"] == "frame":
            files.setdefault(entry["file"], {})[entry["offset"], entry["length"]] = entry
    listed = [[frames[part] for part in sorted(frames)] for frames in files.values()]
    for frames in sorted(listed, key=lambda frames: frames[0]["version"]):
        found.setdefault(frames[0]["path"], []).append(_content(root, frames))
    return found


def _content(root, frames):
    first = frames[0]
    assert first["source"].endswith(f"-{tag(first['root'])}")
    assert first["file"].endswith(f".{tag(first['path'])}.v{first['version']}.zst")
    stored, content = (root / first["file"]).read_bytes(), b""
    label = with_checksum(
        {"reprieve": 1} | {k: first[k] for k in ("source", "root", "path", "version")}
    )
    assert stored.startswith(b"\x50\x2a\x4d\x18" + len(label).to_bytes(4, "little") + label)
    at = 8 + len(label)
    for frame in frames:
        assert (frame["at"], frame["offset"]) == (at, len(content))
        packed = stored[at : at + frame["stored"]]
        assert zlib.crc32(packed) == frame["crc32"]
        stated = zstandard.get_frame_parameters(packed)
        assert stated.has_checksum
        assert stated.content_size == frame["length"] <= 4 * 2**20
        piece = zstandard.ZstdDecompressor().decompress(packed)
        assert hashlib.sha256(piece).hexdigest() == frame["sha256"]
        at, content = at + len(packed), content + piece
    return content

"""How the commands tell what an erase takes."""

from collections.abc import Iterable, Iterator

from reprieve import advice, api

_MOST_LISTED = 20


def lines(preview: "api.ErasePreview") -> Iterator[str]:
    yield preview.headline
    yield from filter(None, [preview.warning])
    yield from (f"  {line}" for line in preview.lines)
    sessions = [f"{s.id}  {preview.title_of(s)}" for s in (*preview.sessions, *preview.changed)]
    is_deleted = preview.is_done and not preview.unfinished
    deleted = f"{'Deleted' if is_deleted else 'To be deleted'} from the client's folder"
    for heading, names in {
        "Sessions": sessions,
        "Memory files": list(preview.memory),
        deleted: list(preview.deleted),
        "Changed in the client's folder": list(preview.rewritten),
        "Copies that stay": [f"{s.id}  {s.title}" for s in preview.copies],
    }.items():
        if names:
            yield from ("", f"{heading}:", *_indented(names))
    for note in (*preview.refusals, *preview.notes):
        yield from ("", advice.for_terminal(note))


def secret_lines(kept: "api.KeptSecret") -> Iterator[str]:
    sessions = [f"{s.id}  {title}" for s, title in zip(kept.sessions, kept.titles, strict=True)]
    yield from ("", f"{kept.secret.kind}  {kept.secret.masked}")
    yield from _indented([*sessions, *kept.files])


def _indented(names: list[str]) -> list[str]:
    more = [f"and {len(names) - _MOST_LISTED:,} more"] if names[_MOST_LISTED:] else []
    return [f"  {name}" for name in names[:_MOST_LISTED] + more]


def fields(preview: "api.ErasePreview") -> dict[str, object]:
    def named(sessions: Iterable["api.Session"]) -> list[dict[str, str]]:
        return [
            {"id": s.id, "client": s.client.name, "title": preview.title_of(s)} for s in sessions
        ]

    return {
        "erased": preview.is_done and not preview.is_nothing,
        "sessions": named(preview.sessions),
        "changed_sessions": named(preview.changed),
        "copies": named(preview.copies),
        "alike": named(preview.alike),
        "memory_files": preview.memory,
        "versions": preview.versions,
        "bytes": preview.length,
        "places": preview.places,
        "history_entries": preview.history_entries,
        "marks": preview.marks,
        "set_aside": preview.set_aside,
        "deleted_files": preview.deleted,
        "changed_files": preview.rewritten,
        "files_to_edit": preview.to_edit,
        "mirrors_to_clean": [] if preview.is_nothing else preview.mirrors,
        "computer": preview.computer or None,
        "time": preview.time or None,
        "notes": preview.notes,
        "problems": [*preview.refusals, *preview.unfinished],
    }

"""For reading: one file that needs nothing else, runs no script and fetches nothing."""

import html
from collections.abc import Iterator

from reprieve.conversation.captions import Turns, about_turn, gist
from reprieve.conversation.chunks import chunks
from reprieve.conversation.export.document import Document
from reprieve.conversation.highlight import escape
from reprieve.conversation.images import UNREADABLE, data_url
from reprieve.conversation.markup import line_html, to_html
from reprieve.conversation.model import MARKERS, SPEECH, Entry, Kind, Part, Style
from reprieve.conversation.styles import colours, style_sheet
from reprieve.words import one_line

_HEAD = """<!doctype html>
<html>
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy"
 content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<meta http-equiv="x-dns-prefetch-control" content="off">
<meta name="referrer" content="no-referrer">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{title}</title>
<style>
:root {{ {light} }}
@media screen and (prefers-color-scheme: dark) {{ :root {{ {dark} }} }}
{style}</style>
</head>
<body>
"""


def write_html(document: Document) -> Iterator[str]:
    title = escape(document.title)
    light, dark = (
        " ".join(f"--{name}: {value};" for name, value in colours(dark=dark).items())
        for dark in (False, True)
    )
    yield _HEAD.format(title=title, light=light, dark=dark, style=style_sheet("export.css"))
    yield '<nav aria-label="Prompts">\n'
    for key, words in document.outline():
        yield f'<a href="#{html.escape(key)}">{escape(one_line(words, 100))}</a>\n'
    yield f'</nav>\n<main>\n<h1 class="title">{title}</h1>\n'
    if document.note:
        yield f'<p class="remark">{document.note}</p>\n'
    yield from _body(document, anchors=True)
    yield "</main>\n</body>\n</html>\n"


def _body(document: Document, *, anchors: bool) -> Iterator[str]:
    turns, inside = Turns(document.assistant), ""
    markers: dict[str, Entry] = {}
    for entry in document.entries():
        if entry.kind is Kind.BRANCH:
            markers[entry.key] = entry
            continue
        if entry.branch != inside:
            if inside:
                yield "</div></details>\n"
            if inside := entry.branch:
                yield f'{_opening(markers[inside])}<div class="aside">\n'
        if name := turns.heading(entry):
            anchor = f' id="{html.escape(entry.key)}"' if anchors else ""
            about = f"<small>{about_turn(entry)}</small>"
            yield f'<h2 class="speaker {entry.kind}"{anchor}>{escape(name)} {about}</h2>\n'
        yield from _entry(entry, document)
    if inside:
        yield "</div></details>\n"


def _entry(entry: Entry, document: Document) -> Iterator[str]:
    if entry.kind in SPEECH:
        yield f'<div class="speech {entry.kind}">{"".join(map(_part, entry.parts))}</div>\n'
    elif entry.parts or entry.subagent:
        yield _opening(entry)
        yield from map(_part, entry.parts)
        if subagent := document.subagent(entry):
            yield '<details class="fold"><summary><b>Subagent</b></summary><div class="aside">\n'
            yield from _body(subagent, anchors=False)
            yield "</div></details>"
        yield "</details>\n"
    else:
        yield f'<div class="{_classes(entry)}"><div>{line_html(entry, gist(entry))}</div></div>\n'


def _opening(entry: Entry) -> str:
    return f'<details class="{_classes(entry)}"><summary>{line_html(entry, gist(entry))}</summary>'


def _classes(entry: Entry) -> str:
    return f"fold marker {entry.kind}" if entry.kind in MARKERS else "fold"


def _part(part: Part) -> str:
    if part.style is not Style.IMAGE:
        return f'<div class="part {part.style}">{"".join(map(to_html, chunks(part)))}</div>'
    url = data_url(part)
    return f'<img alt="Image" src="{url}">' if url else f'<p class="remark">{UNREADABLE}</p>'

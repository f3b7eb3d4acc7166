"""Turns what programs wrote into text that people can read."""

import re

import orjson

_COLOUR_CODES = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")
_BLOCK_MARKS = re.compile(
    r"""^[ \t]*(?:
        (?:```|~~~)[\w+#`~-]*[ \t]*$                 # a fence
      | [-=*_|:][-=*_|: \t]{2,}$                     # a rule, or the line under a table's head
      | (?:>[ \t]+)*(?:\#{1,6}[ \t]+|[-*+][ \t]+(?:\[[ xX]\][ \t])?)?
    )""",
    re.MULTILINE | re.VERBOSE,
)
_TABLE_ROW = re.compile(r"^\|.*", re.MULTILINE)
# The text may have been cut short, so its end closes code, a link or strong emphasis.
_INLINE_MARKS = re.compile(
    r"""(?P<ticks>`+)(?P<code>[^`]+)(?:(?P=ticks)|$)
      | !?(?<!\w)\[(?P<link>[^\[\]]+)\]\([^()\s]*(?:\)|$)
      | (?<![\w*/])(?P<strong>\*\*\*?|~~)(?P<stressed>[^\s*/].{0,400}?)(?:(?P=strong)|$)
      | (?<![\w*/])(?P<light>[*_])(?P<leaning>\w[^*_]{0,400}?)(?<![\s/])(?P=light)(?![\w*])
    """,
    re.VERBOSE,
)


def without_markdown(text: str) -> str:
    """The words of a short text on one line, for a preview. `2 * 3` and `__init__` are left."""
    text = _BLOCK_MARKS.sub("", text.replace("\r", ""))
    text = _TABLE_ROW.sub(lambda row: row[0].replace("|", " "), text)
    return _INLINE_MARKS.sub(_marked_words, " ".join(text.split()))


def _marked_words(found: re.Match[str]) -> str:
    inner = found["link"] or found["stressed"] or found["leaning"]
    return _INLINE_MARKS.sub(_marked_words, inner) if inner else found["code"]


def without_colours(text: str) -> str:
    return _COLOUR_CODES.sub("", text) if "\x1b" in text else text


def pretty(value: object) -> str:
    try:
        return orjson.dumps(value, option=orjson.OPT_INDENT_2).decode()
    except orjson.JSONEncodeError:  # orjson writes fewer levels than it reads.
        return "(nested too deeply to show)"

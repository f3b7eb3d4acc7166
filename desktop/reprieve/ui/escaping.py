"""Keeping the user's text plain where Qt would read marks in it."""

import html


def caption(text: str) -> str:
    """For a button or a menu, where “&” would vanish and make the next letter a shortcut."""
    return text.replace("&", "&&")


def tip(text: str) -> str:
    """Tooltips guess whether they are markup, so they are always given as escaped markup."""
    return f"<qt>{html.escape(text).replace(chr(10), '<br>')}</qt>"

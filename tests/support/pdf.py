"""A PDF as poppler reads it."""

import subprocess

from tests.support.needs import need_programs

# In points, from the top. The title and number at the foot lie lower, on A4 and on Letter.
_FOOT = 53


def pages_of(content):
    """The text of each page in the order in which it was drawn, without the foot."""
    need_programs("pdftotext")
    height = 792 if b"/MediaBox [0 0 612" in content else 842
    area = ["-x", "0", "-y", "0", "-W", "620", "-H", str(height - _FOOT)]
    command = ["pdftotext", "-raw", *area, "-", "-"]
    done = subprocess.run(command, input=content, capture_output=True, check=True)
    assert done.stderr == b""
    return done.stdout.decode().split("\f")[:-1]

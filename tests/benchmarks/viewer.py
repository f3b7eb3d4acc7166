"""How soon the viewer paints, how smoothly it scrolls, and how much memory it takes.

Run `python -m tests.benchmarks.viewer`. Each case runs in a new process on a generated session.
"""

import random
import subprocess
import sys
import tempfile
import time
from array import array
from itertools import pairwise
from pathlib import Path

import psutil

from tests.clients.claude.reader.script import Script
from tests.support.isolation import isolate

PROSE = "the archive keeps `every` session and **reads** it back → before it is counted"
WORDS = PROSE.split()
COLUMNS = "paint read stall step worst jump worst empty peak cleared"
CODE = "def area(radius):\n    return 3.14 * radius**2  # Roughly.\n"


def write_session(path, *, size=0, messages=0):
    """By size, turns have large tool output, as real ones do. By count, they are all short."""
    script, chance, turn = Script(), random.Random(1), 0

    def prose(words):
        return " ".join(chance.choices(WORDS, k=words))

    with path.open("wb") as file:
        while file.tell() < size or turn * 4 < messages:
            turn += 1
            output = "\n".join(prose(10) for _ in range(chance.randrange(90) if size else 2))
            script.user(prose(20))
            script.assistant(f"{prose(60)}\n\n- {prose(8)}\n- {prose(12)}")
            script.call(f"t{turn}", "Bash", {"command": "make test", "description": prose(5)})
            script.result(f"t{turn}", output, toolUseResult={"stdout": output})
            script.assistant(f"{prose(30)}\n\n```python\n{CODE * 4}```")
            file.write(script.content)
            script.content.clear()


def write_word(path):
    script = Script()
    script.user("x" * 200_000)
    script.assistant("y" * 200_000)
    path.write_bytes(script.content)


CASES = {
    "10 MB": lambda path: write_session(path, size=10_000_000),
    "200 MB": lambda path: write_session(path, size=200_000_000),
    "50,000 messages": lambda path: write_session(path, messages=50_000),
    "200 KB word": write_word,
}


def measure(path):
    from PySide6.QtCore import QEventLoop, QTimer, qInstallMessageHandler
    from PySide6.QtWidgets import QApplication

    from reprieve.clients.claude.reader import ClaudeReader
    from reprieve.conversation.loose import LooseFile
    from reprieve.ui.viewer import Viewer

    qInstallMessageHandler(lambda *_: None)
    app, process = QApplication([]), psutil.Process()
    viewer = Viewer()
    viewer.resize(1000, 800)
    viewer.show()
    app.processEvents()
    while not viewer.is_idle():  # It loads its libraries while the user chooses a session.
        time.sleep(0.01)
        app.processEvents()
    # Arrays, because lists of samples would pin the memory that is being measured.
    memory = array("q", [process.memory_info().rss])

    def run_until(done):
        """The longest time that the event loop stood still."""
        loop, timer, ticks = QEventLoop(), QTimer(interval=2), array("d", [time.perf_counter()])

        def tick():
            ticks.append(time.perf_counter())
            memory.append(process.memory_info().rss)
            if done():
                loop.quit()

        timer.timeout.connect(tick)
        timer.start()
        loop.exec()
        timer.stop()
        return max(later - earlier for earlier, later in pairwise(ticks))

    def painted(move, *arguments):
        start = time.perf_counter()
        move(*arguments)
        viewer.repaint()
        return time.perf_counter() - start

    start = time.perf_counter()
    viewer.show_transcript(LooseFile(path), ClaudeReader())
    run_until(lambda: viewer.page.sheet.rows)
    viewer.repaint()
    first_paint = time.perf_counter() - start
    stall = run_until(viewer.is_idle)
    read = time.perf_counter() - start

    bar, chance = viewer.page.verticalScrollBar(), random.Random(2)
    steps = sorted(painted(viewer.page.scroll_by, 120) for _ in range(500))
    jumps = sorted(painted(bar.setValue, chance.randint(0, bar.maximum())) for _ in range(200))
    memory.append(process.memory_info().rss)
    viewer.clear()
    pause = time.perf_counter() + 1.5
    run_until(lambda: time.perf_counter() > pause)

    times = (first_paint, read, stall, steps[250], steps[-1], jumps[100], jumps[-1])
    sizes = (memory[0], max(memory), memory[-1])
    print(*(f"{t * 1000:7.0f}" for t in times), *(f"{s / 1e6:7.0f}" for s in sizes))


def main():
    import pytest  # Here, so that its memory is not counted in the cases.

    print(f"{'ms, then MB':16}", *(f"{column:>7}" for column in COLUMNS.split()))
    with tempfile.TemporaryDirectory() as folder, pytest.MonkeyPatch.context() as patch:
        isolate(patch, Path(folder))
        path = Path(folder, "session.jsonl")
        for name, write in CASES.items():
            write(path)
            print(f"{name:16}", end=" ", flush=True)
            subprocess.run([sys.executable, "-m", __spec__.name, path], check=True)


if __name__ == "__main__":
    measure(Path(sys.argv[1])) if sys.argv[1:] else main()

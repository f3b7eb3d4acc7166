"""Sending desktop notifications, on a thread of their own."""

import asyncio
import html
import sys
import threading
from collections.abc import Callable, Sequence
from pathlib import Path

from desktop_notifier import Button, Capability, DesktopNotifier, Icon

from reprieve.ui import icons

Call = Callable[[], object]


class Sender:
    """Every callback comes on its thread."""

    def __init__(self) -> None:
        self._backend = DesktopNotifier("Reprieve", Icon(Path(icons.icon_path("app.png"))))
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, name="notify", daemon=True)
        self._thread.start()

    def send(
        self,
        title: str,
        body: str,
        buttons: Sequence[tuple[str, Call]],
        on_clicked: Call,
        then: Callable[[bool], object],
    ) -> None:
        """`then` is told whether it reached the screen."""

        async def send() -> None:
            dispatched = threading.Event()  # `send` returns an id even with no daemon there.
            try:
                has_buttons = Capability.BUTTONS in await self._backend.get_capabilities()
                await self._backend.send(
                    title,
                    html.escape(body, quote=False) if sys.platform == "linux" else body,
                    buttons=[Button(*button) for button in buttons if has_buttons],
                    on_dispatched=dispatched.set,
                    on_clicked=on_clicked,
                )
            finally:
                then(dispatched.is_set())

        asyncio.run_coroutine_threadsafe(send(), self._loop)

    def close(self) -> None:
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

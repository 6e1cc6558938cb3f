"""Voilà's server, with what it lacks when its pages need a token and are run ahead of a visit."""

import asyncio
import logging
import signal
import threading
import webbrowser
from datetime import UTC, datetime
from pathlib import Path
from typing import Any
from weakref import WeakSet

from jupyter_server.services.kernels.kernelmanager import AsyncMappingKernelManager
from voila.app import Voila
from voila.request_info_handler import RequestInfoSocketHandler
from voila.tornado.handler import TornadoVoilaHandler

from catlab._support import pages

_FORWARD = '<meta http-equiv="refresh" content="0;url={{ address }}">'


class PageServer(Voila):
    def listen(self) -> None:
        # Ctrl-C stops the server between two jobs, as SIGTERM does, never inside a kernel's start.
        signal.signal(signal.SIGINT, signal.getsignal(signal.SIGTERM))
        super().listen()

    def stop(self) -> None:
        logging.disable(logging.ERROR)  # a page that is cut short is no error now
        # At once, and before their folder goes: a kernel that is starting would print a traceback.
        self.ioloop.run_sync(lambda: self.kernel_manager.shutdown_all(now=True))
        super().stop()

    def launch_browser(self) -> None:
        # Voilà's own leaves out the token. It goes in a file, as other users can read commands.
        page = Path(self.connection_dir, "open.html")
        page.write_text(pages.render(_FORWARD, address=self.display_url), encoding="utf-8")
        threading.Thread(target=webbrowser.open, args=[page.as_uri()], daemon=True).start()

    def init_handlers(self) -> list[tuple[Any, ...]]:
        return [
            (address, _Page if handler is TornadoVoilaHandler else handler, *settings)
            for address, handler, *settings in super().init_handlers()
            # That one asks for no token, and repeats a visit's address, which may hold the token.
            if handler is not RequestInfoSocketHandler
        ]


class _Page(TornadoVoilaHandler):
    async def get(self, path: str | None = None) -> None:
        # Asking for it sets the cookie that a closing page needs to end its kernel. Voilà itself
        # does so only on the front page.
        self.xsrf_token  # noqa: B018
        await super().get(path)


class PageKernels(AsyncMappingKernelManager):
    def __init__(self, **settings: Any) -> None:
        super().__init__(**settings)
        self._in_use: WeakSet[Any] = WeakSet()
        self._starting = asyncio.Lock()

    async def start_kernel(self, **settings: Any) -> str:  # type: ignore[override]
        async with self._starting:
            return await super().start_kernel(**settings)

    async def cull_kernel_if_idle(self, kernel_id: str) -> None:
        """The wait for a visitor does not count, or a page could lose its kernel as it opens."""
        kernel: Any = self.get_kernel(kernel_id)  # Voilà never asks about one that still waits
        if kernel not in self._in_use:
            self._in_use.add(kernel)
            kernel.last_activity = datetime.now(UTC)
        await super().cull_kernel_if_idle(kernel_id)

    async def shutdown_all(self, now: bool = False) -> None:  # type: ignore[override]
        async with self._starting:  # Jupyter fails on a kernel that is half registered
            await super().shutdown_all(now=now)

"""Serves the workbench to this computer alone, and only to the holder of its address."""

import os
import secrets
import signal
import socket
import webbrowser
from contextlib import suppress
from os import PathLike
from pathlib import Path
from threading import Timer
from typing import Any
from urllib.parse import urlencode

from oddsmith.sim.errors import OddsmithError, at
from oddsmith.sim.user_input import read_whole


def open_workbench(
    file: str | PathLike[str] | None = None, *, port: int | str = 0, browser: bool = True
) -> None:
    """Serve the workbench on a rules file, or on this folder, until it is interrupted."""
    import uvicorn

    from oddsmith.bench.folder import Folder
    from oddsmith.bench.guard import Guard
    from oddsmith.bench.site import site

    path = Path(file or ".").resolve()
    folder = Folder(path if path.is_dir() else path.parent)
    if not path.exists():
        raise OddsmithError(f"there is no {file}. Leave it out to start a new rules file")
    query = {"token": secrets.token_urlsafe(24)}
    if not path.is_dir():
        query["file"] = folder.rules_file(path.name).name
    with _listening(port) as listener, suppress(KeyboardInterrupt):
        port = listener.getsockname()[1]
        app: Any = Guard(site(folder), query["token"], int(port))
        address = f"http://127.0.0.1:{port}/?{urlencode(query)}"
        print(f"The workbench is at {address}\nPress Ctrl-C here to close it.", flush=True)
        if browser:
            Timer(0.5, webbrowser.open, [address]).start()
        with suppress(ValueError):  # only the main thread may
            signal.signal(signal.SIGTERM, signal.default_int_handler)
        config = uvicorn.Config(app, log_level="warning", timeout_graceful_shutdown=2)
        uvicorn.Server(config).run([listener])


def _listening(port: int | str) -> socket.socket:
    with at("port"):
        try:
            return socket.create_server(("127.0.0.1", read_whole(port, 0, 65_535)))
        except OSError as error:
            raise OddsmithError(
                f"cannot listen on {port}: {os.strerror(error.errno or 0)}"
            ) from None

"""A kombu transport that keeps each message as a file.

kombu's own filesystem transport can hand a worker a message that is half written. Here a message
appears, and is taken, by a rename within one folder, which is atomic and needs no locks.
"""

import time
import uuid
from pathlib import Path
from queue import Empty
from typing import Any

from kombu.transport import virtual
from kombu.utils.json import dumps, loads


class FolderChannel(virtual.Channel):
    def _put(self, queue: str, message: Any, **kwargs: Any) -> None:
        draft = self._folder(queue) / f"{time.time_ns()}-{uuid.uuid4().hex}.draft"
        draft.parent.mkdir(parents=True, exist_ok=True)
        draft.write_text(dumps(message), encoding="utf-8")
        draft.rename(draft.with_suffix(".json"))

    def _get(self, queue: str, timeout: float | None = None) -> Any:
        for path in sorted(self._folder(queue).glob("*.json")):
            try:
                taken = path.rename(path.with_suffix(".taken"))
            except OSError:  # Another worker was faster.
                continue
            text = taken.read_text(encoding="utf-8")
            taken.unlink()
            return loads(text)
        raise Empty

    def _folder(self, queue: str) -> Path:
        client: Any = self.connection.client
        return Path(client.transport_options["folder"], queue)


class FolderTransport(virtual.Transport):
    Channel = FolderChannel
    driver_type = driver_name = "folder"
    polling_interval = 0.1

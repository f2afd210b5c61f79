"""Standard input and named pipes, copied to a spool as fast as they are written."""

import os
import select
import threading

from tracetui.model import TraceError
from tracetui.sources.content import Feed
from tracetui.sources.segment import spool, write
from tracetui.sources.source import Shared, Source


class Pipe(Source):
    def __init__(self, shared: Shared, name: str, fd: int) -> None:
        super().__init__(shared)
        self._fd = fd
        self._spool = spool(name)
        self.feeds.append(Feed(self._spool))
        self._stopped, self._stop = os.pipe()
        self._drained = False
        self._thread = threading.Thread(target=self._copy, name=f"pipe {name}", daemon=True)
        self._thread.start()

    @property
    def loading(self) -> bool:
        return super().loading or not (self.shared.follow or self.ended)

    def refresh(self) -> None:
        if self._drained and not self.ended:
            self._spool.grow()
            self._spool.final = self.ended = True
            if self._spool.fault:
                raise TraceError(self._spool.fault)
        super().refresh()

    def _copy(self) -> None:
        size, ready = 0, select.poll()
        for fd in (self._fd, self._stopped):
            ready.register(fd, select.POLLIN)
        try:
            while self._stopped not in dict(ready.poll()):
                data = os.read(self._fd, 1 << 20)
                if not data:
                    break
                size = write(self._spool, data, size)
                self.shared.wake()
        except OSError as error:
            self._spool.fault = f"{self._spool.name}: {error.strerror}"
        except TraceError as error:
            self._spool.fault = str(error)
        self._drained = True
        self.shared.wake()

    def close(self) -> None:
        os.write(self._stop, b".")
        self._thread.join()
        for fd in (self._stop, self._stopped, self._fd):
            os.close(fd)
        super().close()

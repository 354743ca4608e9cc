"""`live_get` with a server that is 50 ms away, there and back."""

from __future__ import annotations

import queue
import socket
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from urllib.parse import urlsplit

import bench_live_get
from live_workload import live_workload, support
from measuring import Command, Comparison, Setup

ROUND_TRIP = 0.05


def _delayed(source: socket.socket, sink: socket.socket) -> None:
    """Each block arrives half a round trip late, and holds up no other. The bandwidth is that of loopback."""
    under_way: queue.SimpleQueue[tuple[float, bytes]] = queue.SimpleQueue()

    def deliver() -> None:
        with suppress(OSError):
            while (block := under_way.get())[1]:
                time.sleep(max(0, block[0] - time.monotonic()))
                sink.sendall(block[1])
            sink.shutdown(socket.SHUT_WR)

    threading.Thread(target=deliver, daemon=True).start()
    with suppress(OSError):
        while data := source.recv(1 << 18):
            under_way.put((time.monotonic() + ROUND_TRIP / 2, data))
    under_way.put((0, b""))


@contextmanager
def comparison(setup: Setup) -> Iterator[Comparison]:
    plane, kubeconfig = live_workload(setup).plane, setup.folder / "far.kubeconfig"

    def from_afar(command: Command) -> Command:
        return [kubeconfig if word == plane.kubeconfig else word for word in command]

    relay = support("relay").Relay(urlsplit(plane.server).port, pump=_delayed)
    with relay, bench_live_get.comparison(setup) as near:
        kubeconfig.write_text(plane.kubeconfig.read_text().replace(plane.server, f"https://127.0.0.1:{relay.port}"))
        about = f"{near.about}, both {ROUND_TRIP * 1000:.0f} ms away"
        yield replace(near, about=about, ours=from_afar(near.ours), reference=from_afar(near.reference), bar=None)

"""A bad network on the loopback: it delays, reorders, repeats and drops what passes between guests and a host."""

import heapq
import itertools
import random
import select
import socket
import threading
import time
from contextlib import contextmanager, suppress


def loopback():
    opened = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
    opened.bind(("127.0.0.1", 0))
    opened.setblocking(False)
    return opened


def waiting(source):
    with suppress(BlockingIOError):
        while True:
            yield source.recvfrom(4096)


class Relay:
    def __init__(self, host_port, trip=0.0, loss=0.0, clock=time.monotonic):
        self.host, self.trip, self.loss, self.clock = ("127.0.0.1", host_port), trip, loss, clock
        self.front, self.backs, self.queue, self.log = loopback(), {}, [], []
        self.address = f"127.0.0.1:{self.front.getsockname()[1]}"
        self.rng, self.order = random.Random(0), itertools.count()

    def pump(self):
        for data, guest in waiting(self.front):
            self.backs[guest] = self.backs.get(guest) or loopback()
            self._carry(self.backs[guest], data, self.host)
        for guest, back in self.backs.items():
            for data, _ in waiting(back):
                self._carry(self.front, data, guest)
        while self.queue and self.queue[0][0] <= self.clock():
            *_, source, data, to = heapq.heappop(self.queue)
            source.sendto(data, to)

    def _carry(self, source, data, to):
        self.log = [*self.log[-500:], (source, data, to)]
        for _ in range(0 if self.rng.random() < self.loss else 1 + (self.rng.random() < self.loss / 2)):
            due = self.clock() + self.trip / 2 * self.rng.uniform(0.7, 1.3)
            heapq.heappush(self.queue, (due, next(self.order), source, data, to))

    def close(self):
        for one in (self.front, *self.backs.values()):
            one.close()

    @contextmanager
    def running(self):
        def run():
            while not stop.is_set():
                select.select([self.front, *self.backs.values()], [], [], 0.003)
                self.pump()

        stop = threading.Event()
        (thread := threading.Thread(target=run)).start()
        try:
            yield self
        finally:
            stop.set()
            thread.join()
            self.close()

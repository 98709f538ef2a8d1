"""The program of a worker process.

Each message on its connection is one pickle. The worker says `None` once it has started, and is
sent the problem. It answers `None`, or the error that loading raised. From then on it answers each
list of genomes with their scores.
"""

import os
import pickle
import sys
from contextlib import suppress
from multiprocessing.connection import Connection

from ssga_fast import user_code
from ssga_fast.execution.errors import ErrorInTransit
from ssga_fast.optimizing.calling.calls import score_in_worker, scorer_of


def main() -> None:
    connection = pickle.load(sys.stdin.buffer)
    if sys.platform != "win32":
        os.set_inheritable(connection, False)
        connection = Connection(connection)
    with suppress(EOFError, ConnectionError):  # The parent has finished, or has gone.
        _serve(connection)


def _serve(connection: Connection) -> None:
    connection.send(None)
    parcel = connection.recv()
    try:
        # This also compiles a jitted fitness, which must not count against a call's timeout.
        scorer_of(user_code.unpack(parcel))
    except Exception as error:
        connection.send(ErrorInTransit.packed(error))
        return
    connection.send(None)
    while True:
        genomes = connection.recv()
        scores = score_in_worker(user_code.unpack(parcel), genomes)
        # A worker may be killed without warning, which would lose what the fitness has printed.
        with suppress(OSError, ValueError, AttributeError):
            sys.stdout.flush()
        connection.send_bytes(pickle.dumps(scores))

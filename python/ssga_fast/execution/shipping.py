"""Packs tasks for other processes. Each function, rule and problem file is pickled only once."""

import io
import pickle
import threading
import uuid
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from ssga_fast import foreign
from ssga_fast.execution.backlog import Task
from ssga_fast.problems.files import FileProblem
from ssga_fast.records.describing import is_own_code

#: A parcel of this size is worth sending ahead, and worth keeping unpacked between batches.
LARGE_BYTES = 2**16

#: Each thread has its own, since a user's function need not be safe to share.
_unpacked = threading.local()


class Shipment(NamedTuple):
    #: The tasks, with a token in place of each function, rule and file.
    tasks: bytes
    #: Those, pickled, by token.
    parcels: Mapping[str, Any]


class Packer:
    """`send_ahead` turns a large parcel into something that a task can be given in its place."""

    def __init__(self, send_ahead: Callable[[bytes], Any]) -> None:
        self._send_ahead = send_ahead
        #: By the identity of a value: the value, which keeps that identity in use, and its parcel.
        self._packed: dict[int, tuple[object, str, Any]] = {}

    def pack(self, tasks: Sequence[Task]) -> Shipment:
        parcels: dict[str, Any] = {}
        parcel_of = self._parcel

        class Pickler(pickle.Pickler):
            def persistent_id(self, value: object) -> str | None:
                if not (isinstance(value, FileProblem) or is_own_code(value)):
                    return None
                token, parcels[token] = parcel_of(value)
                return token

        file = io.BytesIO()
        Pickler(file).dump(tasks)
        return Shipment(file.getvalue(), parcels)

    def _parcel(self, value: object) -> tuple[str, Any]:
        if id(value) not in self._packed:
            content = foreign.dumps(value)
            parcel = self._send_ahead(content) if len(content) >= LARGE_BYTES else content
            self._packed[id(value)] = value, uuid.uuid4().hex, parcel
        return self._packed[id(value)][1:]


def unpack(shipment: Shipment) -> list[Task]:
    kept: dict[str, Any] = getattr(_unpacked, "values", {})
    parcels = shipment.parcels
    values = {
        token: kept[token] if token in kept else pickle.loads(content)
        for token, content in parcels.items()
    }
    _unpacked.values = {
        token: values[token] for token in values if len(parcels[token]) >= LARGE_BYTES
    }

    class Unpickler(pickle.Unpickler):
        def persistent_load(self, token: str) -> Any:
            return values[token]

    return list(Unpickler(io.BytesIO(shipment.tasks)).load())

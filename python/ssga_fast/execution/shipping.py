"""Packs tasks for workers. Each function, operator and problem's data is pickled only once."""

import io
import pickle
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from ssga_fast import user_code
from ssga_fast.execution.backlog import Task
from ssga_fast.problems import DataProblem
from ssga_fast.user_code import Parcel, UserCode

#: A parcel of this size is worth sending ahead of the tasks that need it.
LARGE_BYTES = 2**16


class Shipment(NamedTuple):
    #: The pickled tasks, with the token of a parcel in place of each of the values above.
    tasks: bytes
    #: By token, each parcel's content, or what stands for that on its way.
    contents: Mapping[str, Any]
    #: By token, the rest of each parcel.
    labels: Mapping[str, tuple[Any, ...]]


class Packer:
    """Packs the batches of one call.

    Args:
        send_ahead: Turns large content into something that a task can be given in its place.
        for_threads: Whether the workers are threads of this process.
    """

    def __init__(self, send_ahead: Callable[[bytes], Any], for_threads: bool) -> None:
        self._send_ahead, self._for_threads = send_ahead, for_threads
        #: By the id of a value: the value, which keeps that id in use, and its parcel.
        self._packed: dict[int, tuple[object, Parcel]] = {}

    def pack(self, tasks: Sequence[Task]) -> Shipment:
        parcels: dict[str, Parcel] = {}

        def token(value: object) -> str | None:
            if not isinstance(value, DataProblem | UserCode):
                return None
            parcel = self._parcel(value)
            parcels[parcel.token] = parcel
            return parcel.token

        class Pickler(pickle.Pickler):
            persistent_id = staticmethod(token)

        file = io.BytesIO()
        Pickler(file).dump(tasks)
        contents = {token: parcel.content for token, parcel in parcels.items()}
        labels = {token: (parcel.sender, parcel.shared) for token, parcel in parcels.items()}
        return Shipment(file.getvalue(), contents, labels)

    def _parcel(self, value: object) -> Parcel:
        if id(value) not in self._packed:
            parcel = user_code.pack(value, self._for_threads)
            if parcel.content and len(parcel.content) >= LARGE_BYTES:
                parcel = parcel._replace(content=self._send_ahead(parcel.content))
            self._packed[id(value)] = value, parcel
        return self._packed[id(value)][1]


def unpack(shipment: Shipment) -> list[Task]:
    """The tasks, with this thread's own copy of each function."""
    values = {
        token: user_code.unpack(Parcel(token, content, *shipment.labels[token]))
        for token, content in shipment.contents.items()
    }

    class Unpickler(pickle.Unpickler):
        def persistent_load(self, token: str) -> Any:
            return values[token]

    return list(Unpickler(io.BytesIO(shipment.tasks)).load())

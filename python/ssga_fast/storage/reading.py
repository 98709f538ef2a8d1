"""Reads a whole store back."""

import hashlib
import itertools
import json
import os
import warnings
from collections import Counter, defaultdict
from dataclasses import replace

from ssga_fast.records import Block, Origin, Record, Recording, coalesce
from ssga_fast.storage.folder import Folder, settings_of


def read(directory: str | os.PathLike[str]) -> tuple[list[Record], Origin]:
    """The records, in the order that they were asked for, and where they came from."""
    folder = Folder(directory)
    if (header := folder.header()) is None:
        inner = (
            path.parent
            for depth in ("*", "*/*")
            for path in folder.path.glob(f"{depth}/{folder.meta.name}")
        )
        hint = "".join(f", but {path} does" for path in itertools.islice(inner, 1))
        raise FileNotFoundError(f"{directory} holds no results of ssga_fast{hint}")
    stored, versions = folder.read_parts(header, set_aside=False)
    records = {id: _richest(record) for id, record in stored.items()}

    requests = folder.read_requests()
    order = dict.fromkeys([*(id for ids, _ in requests for id in ids), *sorted(records)])
    ordered, settings = [records[id] for id in order if id in records], settings_of(header)
    origin = Origin(settings, requests, header["stream_version"], ", ".join(sorted(versions)))
    return ordered if settings.is_takeover else _by_problem(ordered), origin


def _richest(record: Record) -> Record:
    """Each replicate once, with diversity and improvements if every replicate has them."""

    def cover(recording: Recording) -> list[Block]:
        return coalesce(block.only(recording) for block in record.blocks if block.has(recording))

    def size(blocks: list[Block]) -> int:
        return sum(map(len, blocks))

    plain = cover(Recording())
    rows = max(cover(Recording(improvements=True)), plain, key=size)
    traces = max(cover(Recording(diversity=True)), plain, key=size)
    blocks = [Block(a.rows, b.trace) for a, b in zip(rows, traces, strict=True)]
    if not all(blocks[0].has(block.recording) for block in record.blocks):
        what = "{algorithm} on {problem}".format_map(record.parameters)
        advice = "they load once all do, or by running just those with out="
        warnings.warn(
            f"only some replicates of {what} have diversity or improvements; {advice}", stacklevel=1
        )
    return Record(record.description, blocks)


def _by_problem(records: list[Record]) -> list[Record]:
    """Groups the records by problem, and gives each problem a label of its own.

    A file or a function may have changed under one name between two calls.
    """
    groups: dict[str, list[Record]] = defaultdict(list)
    for record in records:
        parameters = record.parameters
        facts = [parameters.get(name) for name in ("problem_kind", "n", "minimize")]
        groups[json.dumps([parameters.get("sha256") or parameters["problem"], *facts])].append(
            record
        )
    labels = [group[0].parameters["problem"] for group in groups.values()]
    uses = Counter(labels)
    ordered = []
    for label, (key, group) in zip(labels, groups.items(), strict=True):
        if uses[label] > 1:
            label += "#" + hashlib.sha256(key.encode()).hexdigest()[:8]
        for record in group:
            parameters = record.parameters | {"problem": label}
            ordered.append(
                Record(replace(record.description, parameters=parameters), record.blocks)
            )
    return ordered

"""Reads a whole store back."""

import itertools
import os
import warnings
from collections import defaultdict
from dataclasses import replace

from ssga_fast.records import Block, Origin, Record, Recording, coalesce
from ssga_fast.records.namesakes import with_distinct_labels
from ssga_fast.records.origin import JOURNAL
from ssga_fast.records.record import by_configuration
from ssga_fast.storage.authorship import Authorship
from ssga_fast.storage.folder import Folder, settings_of


def read(directory: str | os.PathLike[str]) -> tuple[list[Record], Origin]:
    """The records, in the order that they were asked for, and where they came from."""
    folder = Folder(directory)
    if (header := folder.header()) is None:
        if (folder.path / JOURNAL).is_file():
            remedy = "optimize with a limit of 0 calls shows it again"
            raise FileNotFoundError(f"{directory} holds one run's journal, not a study; {remedy}")
        inner = (
            path.parent
            for depth in ("*", "*/*")
            for path in folder.path.glob(f"{depth}/{folder.meta.name}")
        )
        hint = "".join(f", but {path} does" for path in itertools.islice(inner, 1))
        raise FileNotFoundError(f"{directory} holds no results of ssga_fast{hint}")
    parts = folder.read_parts(header, set_aside=False)
    pieces = [record for part in parts for record in part.records]
    settings = settings_of(header)
    stored = by_configuration(pieces if settings.is_takeover else _with_goals(pieces))
    shared_code = Authorship(folder, parts).shared_fingerprints()

    # The parts repeat the requests, so that they can be copied alone.
    noted = [*folder.read_requests(), *(request for part in parts for request in part.requests)]
    requests = list({(tuple(each.ids), each.replicates): each for each in noted}.values())
    order = dict.fromkeys([*(id for ids, _ in requests for id in ids), *sorted(stored)])
    records = [_of_code(_richest(stored[id]), shared_code) for id in order if id in stored]

    versions = ", ".join(sorted({part.package_version for part in parts}))
    origin = Origin(settings, requests, header["stream_version"], versions)
    return records if settings.is_takeover else _by_problem(records), origin


def _with_goals(records: list[Record]) -> list[Record]:
    """The records, each with its problem's goal if any call into the folder knew that."""
    problems = (record.description.problem for record in records)
    goals = {problem.id: problem.goal for problem in problems if problem.goal is not None}
    return [record.with_goal(goals.get(record.description.problem.id)) for record in records]


def _of_code(record: Record, shared: dict[str, str | None]) -> Record:
    """The record, with the fingerprints that hold for the whole store."""
    if not record.description.fingerprints:
        return record
    fingerprints = {key: shared[key] for key in record.description.fingerprints}
    return Record(replace(record.description, fingerprints=fingerprints), record.blocks)


def _richest(record: Record) -> Record:
    """Each replicate once, with diversity and improvements if every replicate has them."""

    def cover(recording: Recording) -> list[Block]:
        blocks = (block.only(recording) for block in record.blocks if block.has(recording))
        return coalesce(blocks, record.description.schema)

    def size(blocks: list[Block]) -> int:
        return sum(map(len, blocks))

    if all(block.recording == Recording() for block in record.blocks):
        return record.coalesced()
    plain = cover(Recording())
    rows = max(cover(Recording(improvements=True)), plain, key=size)
    traces = max(cover(Recording(diversity=True)), plain, key=size)
    blocks = [Block(a.rows, b.trace) for a, b in zip(rows, traces, strict=True)]
    if not all(blocks[0].has(block.recording) for block in record.blocks):
        what = record.description.title
        advice = "they load once all do, or by running just those with out="
        warnings.warn(
            f"only some replicates of {what} have diversity or improvements; {advice}", stacklevel=1
        )
    return Record(record.description, blocks)


def _by_problem(records: list[Record]) -> list[Record]:
    """Groups the records by problem. Separate calls may have given two problems one label."""
    groups: dict[str, list[Record]] = defaultdict(list)
    descriptions = with_distinct_labels([record.description for record in records])
    for description, record in zip(descriptions, records, strict=True):
        groups[description.problem.id].append(Record(description, record.blocks))
    return [record for group in groups.values() for record in group]

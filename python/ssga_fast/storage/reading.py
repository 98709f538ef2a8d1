"""Reads a whole store back."""

import itertools
import os
import warnings
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from functools import reduce
from operator import or_

import numpy as np

from ssga_fast.records import Block, Origin, Record, Recording, coalesce, final_column
from ssga_fast.records.distinct_labels import with_distinct_labels
from ssga_fast.records.origin import JOURNAL
from ssga_fast.records.record import by_configuration
from ssga_fast.storage.code_versions import CodeVersions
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
    shared_code = CodeVersions(folder, parts).shared_fingerprints()

    # The parts repeat the requests, so that they can be copied alone.
    noted = [*folder.read_requests(), *(request for part in parts for request in part.requests)]
    requests = list({(tuple(each.ids), each.replicates): each for each in noted}.values())
    order = dict.fromkeys([*(id for ids, _ in requests for id in ids), *sorted(stored)])
    # A configuration's code includes its measures, which may differ between the calls that ran it.
    code: dict[str, dict[str, str | None]] = defaultdict(dict)
    for piece in pieces:
        for key in piece.description.fingerprints:
            code[piece.description.id][key] = shared_code[key]
    records = [_of_code(_richest(stored[id]), code[id]) for id in order if id in stored]

    versions = ", ".join(sorted({part.package_version for part in parts}))
    origin = Origin(settings, requests, header["stream_version"], versions)
    return records if settings.is_takeover else _by_problem(records), origin


def _with_goals(records: list[Record]) -> list[Record]:
    """The records, each with its problem's goal if any call into the folder knew that."""
    problems = (record.description.problem for record in records)
    goals = {problem.id: problem.goal for problem in problems if problem.goal is not None}
    return [record.with_goal(goals.get(record.description.problem.id)) for record in records]


def _of_code(record: Record, fingerprints: dict[str, str | None]) -> Record:
    """The record, with the fingerprints that hold for the whole store."""
    if not fingerprints:
        return record
    return Record(replace(record.description, fingerprints=fingerprints), record.blocks)


def _richest(record: Record) -> Record:
    """Each replicate once, with each measure and the improvements if every replicate has them."""
    recordings = dict.fromkeys(block.recording for block in record.blocks)
    if len(recordings) == 1:
        return record.coalesced()

    def cover(recording: Recording, blocks: Iterable[Block]) -> list[Block]:
        enough = (block.only(recording) for block in blocks if block.has(recording))
        return coalesce(enough, record.description.schema)

    plain = cover(Recording(), record.blocks)

    def complete_cover(recording: Recording) -> list[Block] | None:
        """Blocks like `plain` that recorded this, if every replicate did."""
        # A measure's final value is missing from older formats, so newer blocks come first.
        finals = list(map(final_column, recording.measures))
        having = [block for block in record.blocks if block.has(recording)]
        newer = [b for b in having if not any(np.isnan(b.rows[name]).all() for name in finals)]
        covers = (cover(recording, blocks) for blocks in (newer, having))
        return next((c for c in covers if sum(map(len, c)) == sum(map(len, plain))), None)

    by_size = sorted(recordings, key=lambda recording: -len(recording.measures))
    anywhere = reduce(or_, by_size)
    covers = {name: complete_cover(Recording((name,))) for name in anywhere.measures}
    improvements = complete_cover(Recording(improvements=True))
    blocks = [
        block.with_extras(
            {name: cover[index] for name, cover in covers.items() if cover},
            improvements[index] if improvements else None,
        )
        for index, block in enumerate(plain)
    ]
    partial = [name for name, cover in covers.items() if not cover]
    if anywhere.improvements and not improvements:
        partial.append("improvements")
    if partial:
        warnings.warn(
            f"only some replicates of {record.description.title} have {' or '.join(partial)}; "
            "they load once all do, or by running just those with out=",
            stacklevel=1,
        )
    return Record(record.description, blocks)


def _by_problem(records: list[Record]) -> list[Record]:
    """Groups the records by problem. Separate calls may have given two problems one label."""
    groups: dict[str, list[Record]] = defaultdict(list)
    descriptions = with_distinct_labels([record.description for record in records])
    for description, record in zip(descriptions, records, strict=True):
        groups[description.problem.id].append(Record(description, record.blocks))
    return [record for group in groups.values() for record in group]

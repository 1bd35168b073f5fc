"""Loads every record set with mlcroissant, and holds the result against our own reading of the files."""

from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from packager.findings import Finding, Severity
from packager.profile import TableProfile
from packager.report import Report
from packager.runtime.workers import Workers
from packager.validation.document import listed, quoted
from packager.validation.files import LocalFiles
from packager.validation.folders import LocalFile
from packager.validation.mlcroissant import media
from packager.validation.mlcroissant.loader import Load, Loader, Outcome, VettedFiles
from packager.validation.mlcroissant.messages import MISLEADING
from packager.validation.mlcroissant.predictions import predictions_for
from packager.validation.outline import Field, Outline, RecordSet, Resource
from packager.validation.scan import FileScan, Reading, draw_sample, is_large, representative_files, scan_files
from packager.validation.values import access_of, gaps, rows_at

_FILES_A_JOB = 64
# A worker imports mlcroissant and parses the document again, which takes as long as loading this many cells.
_CELLS_FOR_WORKERS = 400_000
_CELLS_A_PARSED_FIELD = 400
_CELLS_A_FILE = 500
_BYTES_A_CELL = 20


@dataclass
class _Entry:
    """One entry of `distribution`: all that it holds, and the part that mlcroissant is given."""

    reading: Reading
    scans: list[FileScan]
    chosen: list[FileScan]
    given: list[FileScan]

    @property
    def is_sampled(self) -> bool:
        return [scan.file for scan in self.given] != [scan.file for scan in self.scans]


class RecordCheck:
    def __init__(
        self,
        outline: Outline,
        local: LocalFiles,
        loader: Loader,
        scratch: Path,
        workers: Workers,
        known_profiles: Callable[[Sequence[LocalFile], Reading], list[TableProfile]],
    ) -> None:
        self._known_profiles = known_profiles
        self._outline, self._local, self._loader = outline, local, loader
        self._scratch, self._workers = scratch, workers
        self._fault = outline.document.fault
        self._positions = {resource: position for position, resource in enumerate(outline.resources)}
        self._ids = [resource.node.id for resource in outline.resources]
        self._entries: dict[Resource, _Entry] = {}

    def run(self, record_sets: Sequence[RecordSet], *, full_load: bool, as_checker: bool) -> Report:
        """The record sets' files are all at hand. `details["record_sets"]` says what became of each."""
        needs = {record_set: self._outline.needs(record_set) for record_set in record_sets}
        self._scan(list(dict.fromkeys(resource for needed in needs.values() for resource in needed)), record_sets)
        blockers = {resource: found for resource in self._entries if (found := self._blocker(resource, full_load))}
        if not full_load:
            self._sample([resource for resource in self._entries if resource not in blockers])
        loads = {item: self._load(item, needed) for item, needed in needs.items() if blockers.keys().isdisjoint(needed)}
        start_up = _CELLS_FOR_WORKERS + _CELLS_A_PARSED_FIELD * sum(len(item.fields) for item in loads)
        pays = len(loads) > 1 and sum(load.cells for load in loads.values()) > start_up
        outcomes = (self._workers if pays else Workers(progress=self._workers.progress)).map(
            self._loader.run_alone,
            list(loads.values()),
            label="Loading record sets",
            size=lambda load: load.cells * _BYTES_A_CELL,
            lost=lambda _, cause: Outcome(failure=f"it {cause}"),
        )
        results = dict(zip(loads, outcomes, strict=True))
        findings = list(blockers.values())
        for record_set, outcome in results.items():
            findings += self._outcome_findings(record_set, outcome)
        findings += self._in_turn({item: load for item, load in loads.items() if not results[item].failure}, as_checker)
        summaries = [self._summary(record_set, outcome) for record_set, outcome in results.items()]
        return Report(
            tuple(dict.fromkeys(findings)), notes=tuple(self._notes(results)), details={"record_sets": summaries}
        )

    def _reading(self, resource: Resource, record_sets: Sequence[RecordSet]) -> Reading:
        fields, loaded = self._outline.readers.get(resource, []), media.loaded_as(resource)
        by_lines = any(field.extracts("fileProperty") in ("lines", "lineNumbers") for field in fields)
        if not media.is_parsed(self._outline, resource):
            return Reading("opaque" if by_lines else "whole")
        if loaded in media.TABLES and not by_lines:
            keys = (_key_columns(item) for item in record_sets if _key_origins(item) == {resource.node.id})
            reading = Reading(media.TABLES[loaded], keys=tuple(filter(None, keys)), boxes=tuple(_box_columns(fields)))
            if loaded != media.JSON:
                return reading
            if place := rows_at(fields):
                return replace(reading, rows_at=place)
            return Reading("opaque" if any(field.extracts("jsonPath") for field in fields) else "whole")
        if loaded == media.TEXT and any(field.extracts("fileProperty") == "lines" for field in fields):
            return Reading("lines")
        if by_lines or loaded == media.ARFF:
            return Reading("opaque")
        return Reading("picture" if loaded in media.PICTURES else "whole")

    def _scan(self, resources: Sequence[Resource], record_sets: Sequence[RecordSet]) -> None:
        keyed = [record_set for record_set in record_sets if record_set.node.ids("key")]
        owners, jobs = [], []
        readings = {resource: self._reading(resource, keyed) for resource in resources}
        all_known = self._profiles_of(readings)
        for resource, reading in readings.items():
            files, known = self._local.files[resource], all_known[reading.kind, reading.keys]
            self._entries[resource] = _Entry(reading, [], [], [])
            step = -(-len(files) // _FILES_A_JOB) if len(files) < _FILES_A_JOB**2 else _FILES_A_JOB
            for batch in (files[start : start + step] for start in range(0, len(files), step)):
                owners.append(self._entries[resource])
                profiles = tuple(known[file.shown] for file in batch if file.shown in known)
                jobs.append((replace(reading, profiles=profiles), batch, self._scratch))
        scanned = self._workers.map(
            scan_files,
            jobs,
            label="Reading tables",
            size=lambda job: sum(file.path.stat().st_size for file in job[1]),
            lost=lambda job, cause: [
                FileScan(file, file.path.stat().st_size, damage=f"Our reader {cause}.") for file in job[1]
            ],
        )
        for entry, scans in zip(owners, scanned, strict=True):
            entry.scans += scans
            entry.chosen = entry.given = entry.scans

    def _profiles_of(self, readings: dict[Resource, Reading]) -> dict[tuple[object, object], dict[str, TableProfile]]:
        """By kind and keys, and then by path. Each question to the cache reads the profiles of all tables."""
        alike: dict[tuple[object, object], tuple[Reading, list[LocalFile]]] = {}
        for resource, reading in readings.items():
            alike.setdefault((reading.kind, reading.keys), (reading, []))[1].extend(self._local.files[resource])
        for _, files in alike.values():
            # A profile is found by its name, so two files that are shown alike get none.
            names = Counter(shown for shown, _ in {(file.shown, file.path) for file in files})
            files[:] = [file for file in files if names[file.shown] == 1]
        return {
            key: {profile.path: profile for profile in self._known_profiles(files, reading)}
            for key, (reading, files) in alike.items()
        }

    def _blocker(self, resource: Resource, full_load: bool) -> Finding | None:
        """A reason not to hand the files to mlcroissant at all."""
        scans = self._entries[resource].scans
        if pointers := [scan.file.shown for scan in scans if scan.is_pointer]:
            message = f"These are Git LFS pointers, not the files that they stand for: {listed(pointers)}."
            return self._fault("croissant.lfs_pointer", resource.node.at("includes"), message)
        for scan in scans:
            if scan.damage and not full_load and is_large([scan]):
                message = f"{quoted(scan.file.shown)} is large, and no sample can be drawn from it. {scan.damage}"
                remedy = "Correct the file. With `--full-load`, mlcroissant tries it whole."
                return self._fault("croissant.format", resource.node.at("encodingFormat"), message, remedy=remedy)
        return None

    def _sample(self, resources: Sequence[Resource]) -> None:
        large = [entry for resource in resources if is_large((entry := self._entries[resource]).scans)]
        for entry in large:
            entry.chosen = representative_files(entry.scans)
        jobs = [(entry.reading, scan, self._scratch) for entry in large for scan in entry.chosen]
        samples = self._workers.map(draw_sample, jobs, label="Drawing samples", size=lambda job: job[1].size)
        drawn = iter(list(samples))
        for entry in large:
            entry.given = [next(drawn) for _ in entry.chosen]

    def _load(self, record_set: RecordSet, needed: Sequence[Resource]) -> Load:
        files, unpacked, samples, cells = {}, {}, {}, 0
        for resource in needed:
            entry, position = self._entries[resource], self._positions[resource]
            files[position] = [scan.file for scan in entry.chosen]
            for whole, given in zip(entry.chosen, entry.given, strict=True):
                samples[position, whole.file.path] = given.file.path
                cells += _CELLS_A_FILE + (given.rows or 0) * (len(record_set.fields) + 4) + given.size // 1000
            for container in self._outline.containers(resource):
                folder = self._local.opened(container)
                assert folder, "What is at hand inside a container was found in its folder."
                unpacked[self._positions[container]] = folder
                files[self._positions[container]] = [self._local.files[container][0]._replace(path=folder)]
        key = () if self._key_digests(record_set) is not None else tuple(record_set.node.ids("key"))
        supply = VettedFiles(self._ids, files, unpacked, samples)
        return Load(record_set.node.id, self._outline.record_sets.index(record_set), supply, key, cells)

    def _outcome_findings(self, record_set: RecordSet, outcome: Outcome) -> Iterator[Finding]:
        node = record_set.node
        if outcome.lacks_library:
            message = f"{node.label} was not loaded, since mlcroissant lacks a library for it. {outcome.failure}"
            yield self._fault("croissant.not_checked", node.way, message, remedy="Install it, and run this again.")
            return
        predictions = [
            prediction
            for joined in (self._outline.joined(record_set) if outcome.failure else [record_set])
            for resource in self._outline.origins(joined)
            for prediction in predictions_for(
                resource,
                [leaf for leaf in joined.leaves if leaf.origin == resource.node.id],
                self._entries[resource].scans,
            )
        ]
        if outcome.failure:
            yield from [prediction.if_failed for prediction in predictions if prediction.if_failed] or [
                self._failure(record_set, outcome)
            ]
            yield from (
                prediction.if_loaded for prediction in predictions if prediction.if_loaded and not prediction.if_failed
            )
            return
        found = [prediction.if_loaded for prediction in predictions if prediction.if_loaded]
        yield from found
        if not any(item.severity is Severity.ERROR for item in found):
            yield from self._count_faults(record_set, outcome)
        if repeat := self._repeated_key(record_set) or (outcome.repeated_key and f"Record {outcome.repeated_key:,}"):
            message = f"{repeat} of {node.label} has the same {listed(node.ids('key'))} as an earlier one."
            yield self._fault("croissant.duplicate_key", node.at("key"), message)

    def _failure(self, record_set: RecordSet, outcome: Outcome) -> Finding:
        cause, remedy = next((told for said, told in MISLEADING.items() if said in outcome.failure), ("", ""))
        after = f" after {outcome.rows:,} records" if outcome.rows else ""
        message = f"{record_set.node.label} fails to load{after}. {cause or f'mlcroissant says: {outcome.failure}'}"
        return self._fault("croissant.load", record_set.node.way, message, remedy=remedy)

    def _sole_entry(self, record_set: RecordSet) -> _Entry | None:
        """The files whose rows are the record set's rows. Of several origins, that is the one that refers to others."""
        origins = self._outline.origins(record_set)
        if len(origins) > 1:
            referring = {field.origin for field in record_set.fields if field.referenced}
            origins = [resource for resource in origins if resource.node.id in referring]
        return self._entries[origins[0]] if len(origins) == 1 and not record_set.is_inline else None

    def _count_faults(self, record_set: RecordSet, outcome: Outcome) -> Iterator[Finding]:
        node, entry = record_set.node, self._sole_entry(record_set)
        expected = _rows(entry.given) if entry else None
        if entry is None or expected is None:
            if not outcome.rows:
                remedy = "Check that its paths and patterns match what the files hold."
                yield self._fault("croissant.row_count", node.way, f"{node.label} yields no records.", remedy=remedy)
            return
        profiles = [scan.profile for scan in entry.given if scan.profile]
        if any(any(gaps(record_set.leaves, profile)) or _has_title(profile) for profile in profiles):
            return  # These have a finding of their own.
        if not expected <= outcome.rows <= expected + sum(profile.empty_rows for profile in profiles):
            holder = "its sample holds" if entry.is_sampled else "its files hold"
            message = f"mlcroissant yields {outcome.rows:,} records of {node.label}, and {holder} {expected:,} rows."
            multiplied = outcome.rows > expected and any(field.referenced for field in record_set.fields)
            remedy = (
                "A join repeats a row for each match. Refer to a field whose values are unique." if multiplied else ""
            )
            yield self._fault("croissant.row_count", node.way, message, remedy=remedy)

    def _key_digests(self, record_set: RecordSet) -> list[tuple[FileScan, bytes]] | None:
        columns, entry = _key_columns(record_set), self._sole_entry(record_set)
        if not entry or not all(columns in scan.keys for scan in entry.scans):
            return None
        return [(scan, scan.keys[columns]) for scan in entry.scans]

    def _repeated_key(self, record_set: RecordSet) -> str:
        if not (parts := self._key_digests(record_set)):
            return ""
        digests = np.frombuffer(b"".join(part for _, part in parts), dtype=np.uint64)
        repeated = digests != 0
        repeated[np.unique(digests, return_index=True)[1]] = False
        index = int(repeated.argmax()) if repeated.any() else -1
        for scan, part in parts if index >= 0 else ():
            if index < len(part) // digests.itemsize:
                return f"In {quoted(scan.file.shown)}, row {index + 1:,}"
            index -= len(part) // digests.itemsize
        return ""

    def _in_turn(self, loads: dict[RecordSet, Load], as_checker: bool) -> Iterator[Finding]:
        """mlcroissant keeps half-used results from a join, which can break the next record set that needs them."""
        joining = {item: load for item, load in loads.items() if any(field.referenced for field in item.fields)}
        for record_set, load in joining.items() if len(joining) > 1 else ():
            if self._loader.run(replace(load, key=(), most=1)).failure:
                message = (
                    f"{record_set.node.label} loads alone, but not after the record set that it refers to has been "
                    "loaded from the same `Dataset`, which is how the NeurIPS checker loads them."
                )
                remedy = "Refer only to record sets that have no `references` of their own."
                severity = Severity.ERROR if as_checker else Severity.WARNING
                yield self._fault("croissant.load", record_set.node.way, message, remedy=remedy, severity=severity)
        self._loader.forget()

    def _is_sampled(self, record_set: RecordSet) -> bool:
        return any(self._entries[resource].is_sampled for resource in self._outline.origins(record_set))

    def _summary(self, record_set: RecordSet, outcome: Outcome) -> dict[str, object]:
        entry = self._sole_entry(record_set)
        status = "sampled" if self._is_sampled(record_set) else "loaded"
        return {
            "id": record_set.node.id,
            "status": "not_checked" if outcome.lacks_library else "failed" if outcome.failure else status,
            "rows": _rows(entry.scans) if entry else None,
            "loaded": outcome.rows,
        }

    def _notes(self, results: dict[RecordSet, Outcome]) -> Iterator[str]:
        for record_set, outcome in results.items():
            if self._is_sampled(record_set) and not outcome.failure:
                entry = self._sole_entry(record_set)
                rows = _rows(entry.scans) if entry else None
                unit = "files" if entry and entry.reading.kind in ("whole", "picture") else "rows"
                how = "" if unit == "files" else " against the declared types"
                checked = f"our reader checked all {rows:,} {unit}{how}, and " if rows else ""
                yield (
                    f"{record_set.node.label} is large: {checked}mlcroissant loaded a sample of {outcome.rows:,}. "
                    "`--full-load` loads it all."
                )


def _rows(scans: Collection[FileScan]) -> int | None:
    return None if any(scan.rows is None for scan in scans) else sum(scan.rows or 0 for scan in scans)


def _has_title(profile: TableProfile) -> bool:
    return bool(profile.unloadable and profile.dialect.title_lines)


def _box_columns(fields: Sequence[Field]) -> Iterator[str]:
    for field in fields:
        if field.data_type.endswith("BoundingBox") and (access := access_of(field)):
            names = [step for step in access.steps if isinstance(step, str)]
            yield from [".".join(names)] if names else ()


def _key_origins(record_set: RecordSet) -> set[str]:
    key = record_set.node.ids("key")
    return {field.origin for field in record_set.fields if field.node.id in key}


def _key_columns(record_set: RecordSet) -> tuple[str, ...]:
    """The key as dotted column names; empty unless each part is a column's value as it stands."""
    key = record_set.node.ids("key")
    accesses = [access_of(field) for field in record_set.fields if field.node.id in key]
    plain = [access.steps for access in accesses if access and access.is_plain and access.steps]
    if len(plain) < len(key) or not all(isinstance(step, str) for steps in plain for step in steps):
        return ()
    return tuple(".".join(steps) for steps in plain)

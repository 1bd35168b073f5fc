"""Stages a workspace under one asset's rules."""

import shutil
from dataclasses import dataclass
from pathlib import Path

from packager.findings import Severity
from packager.gate.tables import table_findings
from packager.registry.project import Project
from packager.runtime.workers import Workers
from packager.stage import Staged, stage_payload
from packager.tables import open_table

SURVEY = {"column": "origin", "in": ["survey"]}


@dataclass
class Result:
    project: Project
    folder: Path
    staged: Staged

    def rules(self, severity):
        return sorted({item.rule for item in self.staged.findings if item.severity is severity})

    @property
    def errors(self):
        return self.rules(Severity.ERROR)

    @property
    def warnings(self):
        return self.rules(Severity.WARNING)

    def only(self, rule):
        (found,) = (item for item in self.staged.findings if item.rule == rule)
        return found

    def file(self, name):
        assert not self.errors, self.staged.findings
        return self.folder / "data/t" / name

    def rows(self, name):
        with open_table(self.file(name), name, one_row=True, encoding=self.project.encoding_of(name)) as table:
            return [row for _, row in table.rows()]

    def ids(self, name):
        return " ".join(str(row["id"]) for row in self.rows(name))

    def recheck(self, **options):
        return table_findings(self.project, self.folder, list(self.staged.source_digests), Workers(), **options)


def stage(workspace, tables, where=None, remove=(), workers=None, **rule):
    for name, data in tables.items():
        workspace.write(f"data/t/{name}", data)
    if where or remove:
        rule = {"files": ["data/t/"], **rule}
        workspace.restrict(
            rows=[{"where": where, **rule}] if where else [], columns=[{"names": remove, **rule}] if remove else []
        )
    folder = workspace.root / "release" / "staged"
    shutil.rmtree(folder, ignore_errors=True)
    project, plan = workspace.load(), workspace.plan()
    assert not plan.findings
    return Result(project, folder, stage_payload(project, plan, folder, workers or Workers()))

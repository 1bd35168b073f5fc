"""What a cached step is given of a project. It cannot see what is taken out, so no result can depend on that."""

from pathlib import Path
from typing import NamedTuple

from msgspec import structs

from packager.registry.followed import Followed
from packager.registry.identity import Identity
from packager.registry.project import Project
from packager.registry.rai import Rai
from packager.registry.release import Release
from packager.stage.conditions import tests_in
from packager.stage.value_lists import locate


class RuleInputs(NamedTuple):
    project: Project
    value_lists: tuple[Path | None, ...]
    """The files that rules name under `in_file`, which count by their content."""


def rule_inputs(project: Project, *, repairing: bool) -> RuleInputs:
    tests = (test for asset in project.assets for rule in asset.rows for test, _ in tests_in(rule.where, ()))
    lists = tuple(locate(project, test.in_file) for test in tests if test.in_file)
    unnamed = {field.name: "" for field in structs.fields(Release) if field.required}
    policy, release = project.policy, Release(source=project.release.source, **unnamed)  # type: ignore[arg-type]
    identity = project.identity if repairing else Identity()
    if identity.anonymize:
        # What is waived is not replaced, and what is declared a table is data.
        release = structs.replace(release, tables=project.release.tables, file_sets=project.release.file_sets)
    else:
        policy, identity = structs.replace(policy, waivers=()), structs.replace(identity, waivers=())
    narrowed = Project(
        project.root,
        {"restricted_assets": project.places["restricted_assets"]},
        release,
        structs.replace(policy, include=(), exclude=(), min_cell_count=(), ocr=False, picture_search="standard"),
        project.restricted_assets,
        Rai(),
        identity,
        followed=Followed(project.followed.values, project.followed.failures),
    )
    return RuleInputs(narrowed, lists)

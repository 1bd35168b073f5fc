"""The private report, in a real browser."""

import io
import json
import shutil
from dataclasses import replace

import pytest
import yaml
from PIL import Image

from packager.core.wording import sized
from packager.findings import Severity, finding
from packager.gate.links import Linked, by_host
from packager.registry.identity import Identity
from packager.render.page import as_page
from packager.render.redact import redacted
from packager.report import Coverage, Report
from tests.cli.running import packager
from tests.support import AUTHOR

MARKUP = '</script><img src="https://example.invalid/x" onerror="document.title=1">'


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium")
    if not chromium:
        pytest.skip("Debian's chromium is not installed; .ci/run installs it")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        launched = playwright.chromium.launch(executable_path=chromium)
        yield launched
        launched.close()


@pytest.fixture
def show(browser, tmp_path):
    """Opens a page offline, and afterwards holds it to no request and no error."""
    trouble = []

    def open_page(html, **options):
        file = tmp_path / "shown.html"
        file.write_text(html, "utf-8")
        page = browser.new_context(
            offline=True, permissions=["clipboard-read", "clipboard-write"], **options
        ).new_page()
        page.set_default_timeout(120_000)
        page.on("request", lambda request: request.url == file.as_uri() or trouble.append(request.url))
        page.on("pageerror", trouble.append)
        page.on("console", lambda message: message.type == "error" and trouble.append(message.text))
        page.goto(file.as_uri())
        return page

    yield open_page
    assert trouble == []


def shown(page, name="causes"):
    return page.locator(f"#{name}-shown").inner_text()


def options(page, name):
    return page.locator(f"#{name} option").all_inner_texts()


def open_everything(page):
    while page.locator("details:not([open])").count():
        page.evaluate("for (const node of document.querySelectorAll('details')) node.open = true, node.ontoggle()")


def test_names_excerpts_links_and_diffs_stay_text(show):
    item = finding("identity.term", MARKUP, MARKUP, excerpt=MARKUP, match=MARKUP)
    details = {
        "links": by_host([Linked(MARKUP, MARKUP, MARKUP, 1, {MARKUP: 1})]),
        "repairs": [{"path": MARKUP, "what": MARKUP, "diff": f"@@ -1,1 +1,1 @@\n-{MARKUP}\n+x"}],
    }
    report = Report((item,), (Coverage(MARKUP, "text", 1),), (MARKUP,), details)
    page = show(as_page(report, MARKUP, [("Biases", MARKUP)]))
    open_everything(page)
    assert page.title() == "Private report: Failed: 1 error."
    assert page.locator("img, section a").count() == 0
    assert page.locator(".spot > pre").inner_text() == page.locator("del mark").inner_text() == MARKUP


def test_fifty_thousand_findings_can_be_filtered_and_waived_by_keyboard(show):
    findings = [
        finding("identity.term", f"runs/{n}.log", f"Term {n % 500}.", match=f"t{n % 500}") for n in range(50_000)
    ]
    page = show(as_page(Report(tuple(findings)), "scan"))
    assert shown(page) == "500 causes, in 50,000 files"
    assert page.locator(".spot").count() <= 100
    for _ in range(4):
        page.keyboard.press("Tab")
    page.keyboard.insert_text("runs/49999.")
    assert shown(page) == "1 of 500 causes, in 1 file"
    assert "1 of 100 files" in page.locator(".cause .facts").inner_text()
    for key in ("Tab", "Tab", "Tab", "Tab", "Tab", "Enter"):
        page.keyboard.press(key)
    page.get_by_text("Copy waiver").wait_for()
    for key in ("Tab", "Enter"):
        page.keyboard.press(key)
    page.get_by_text("Copied").wait_for()
    assert 'path: "runs/49999.log"' in page.evaluate("navigator.clipboard.readText()")


MIXED = Report(
    (
        finding("identity.link", "docs/a.md", "A link."),
        finding("identity.name", "docs/a.md", "Ilse.", match="Ilse", found="Ilse", excerpt="By Ilse Varr"),
        finding("identity.name", "src/b.py", "Ilse.", match="Ilse"),
        finding("identity.name", "src/b.py", "Odd.", match="Odd"),
        finding("restricted.copy", "docs/c.png", "A copy of `a`."),
        replace(finding("identity.orcid", "docs/a.md", "An id."), severity=Severity.WAIVED, reason="A cited author's."),
    )
)


def test_causes_come_by_gravity_with_the_match_marked_and_a_waivers_reason(show):
    page = show(as_page(MIXED, "scan"))
    assert page.locator("h1").inner_text() == "Failed: 3 errors, 1 warning, 1 waived."
    assert page.locator(".title").all_inner_texts() == ["A copy of a.", "Ilse.", "Odd.", "A link.", "An id."]
    open_everything(page)
    assert page.locator(".spot mark").all_inner_texts() == ["Ilse"]
    assert page.locator(".cause.waived .fix").inner_text() == "Waived because: A cited author's."
    assert page.get_by_text("Copy fix").count() == 4
    assert "`" not in page.inner_text("body")


def test_filters_combine_count_truly_and_survive_back(show):
    page = show(as_page(MIXED, "scan"))
    page.get_by_text("what was read").click()
    page.fill("#causes-search", "docs/")
    assert options(page, "severity") == ["all (4)", "error (2)", "warning (1)", "waived (1)"]
    page.select_option("#severity", "error")
    assert options(page, "rule")[:4] == ["all (2)", "restricted.copy (1)", "identity.name (1)", "identity.link (0)"]
    page.select_option("#rule", "identity.name")

    def leave_and_return():
        page.goto("about:blank")
        page.go_back()

    for step in (lambda: None, leave_and_return, page.go_back, page.reload, leave_and_return):
        step()
        assert shown(page) == "1 of 5 causes, in 1 file"
        assert [page.input_value(f"#{name}") for name in ("causes-search", "severity")] == ["docs/", "error"]
        assert page.locator(".spot > code").all_inner_texts() == ["docs/a.md"]


def test_hundreds_of_repairs_are_folded_and_their_diffs_can_be_searched(show):
    def repair(path, old, new):
        return {"path": path, "what": "anonymized", "diff": f"@@ -7,1 +7,1 @@\n-{old}\n+{new}"}

    repairs = [{"path": "a.png", "what": "removed EXIF", "diff": ""}]
    repairs += [repair(f"logs/{n}.txt", "cd /home/ilse/x", "cd /home/user/x") for n in range(300)]
    repairs += [repair(f"src/{n}.py", f"run{n} = 'Ilse'", f"run{n} = 'Anon'") for n in range(300)]
    page = show(as_page(Report(details={"repairs": repairs}), "build"))
    assert shown(page, "repairs") == "601 files"
    assert page.locator("#repairs .card").count() == 15
    assert "logs/0.txt and 299 more files" in page.locator("#repairs summary").first.inner_text()
    page.fill("#repairs-search", "run217")
    assert shown(page, "repairs") == "1 of 601 files"
    assert page.locator(".hunk, .diff mark").all_inner_texts() == ["line 7", "Ilse", "Anon"]


def test_a_matched_picture_stands_beside_its_source_in_light_and_dark_and_enlarges(show):
    jpeg = io.BytesIO()
    Image.linear_gradient("L").save(jpeg, "JPEG")
    html = as_page(
        Report((replace(finding("restricted.copy", "a.png", "Same."), pictures=(jpeg.getvalue(),) * 2),)), ""
    )
    grounds = set()
    for scheme in ("light", "dark"):
        page = show(html, color_scheme=scheme)
        assert page.evaluate("[...document.images].map(image => image.naturalWidth)") == [256, 256]
        grounds.add(page.evaluate("getComputedStyle(document.body).backgroundColor"))
    assert len(grounds) == 2
    small = page.locator("main img").first
    small.click()
    assert page.locator("dialog img").first.bounding_box()["width"] > 3 * small.bounding_box()["width"]
    page.keyboard.press("Escape")
    assert not page.locator("dialog").is_visible()


def test_a_passage_stands_beside_its_source_as_text_and_is_not_in_a_redacted_report(show):
    sides = (("So\n", "the tide was low", MARKUP), ("", "The tide was low", " at dawn."))
    found = (
        replace(finding("restricted.passage", f"{n}.md", "Same."), passage=f"p{n:016}", sides=sides) for n in range(6)
    )
    report = Report(tuple(found))
    page = show(as_page(report, ""))
    assert page.locator(".sides mark").all_inner_texts()[:2] == ["the tide was low", "The tide was low"]
    assert page.locator(".sides blockquote").first.inner_text() == f"So the tide was low{MARKUP}"
    left, right = (page.locator(".sides blockquote").nth(side).bounding_box() for side in (0, 1))
    assert left["y"] == right["y"]
    open_everything(page)
    assert len(yaml.safe_load(page.locator(".waiver pre").last.inner_text())) == 6
    assert "tide" not in as_page(redacted(report, Identity()), "")


def test_a_builds_page_says_what_ships_as_the_terminal_does_and_fits_a_phone(show, workspace, tmp_path):
    def build():
        done = packager("build", workspace.root, "--report", tmp_path / "report.html")
        page = show((tmp_path / "report.html").read_text("utf-8"), viewport={"width": 375, "height": 700})
        open_everything(page)
        assert page.evaluate("document.documentElement.scrollWidth") == 375
        assert "`" not in page.inner_text("body")
        return done, page

    workspace.restrict(
        rows=[{"files": ["counts.csv"], "where": {"column": "beach", "in": ["north"]}}], paths=["secret/"]
    )
    workspace.write("secret/a.txt", "Not for anybody.")
    workspace.write("docs/copy.txt", "Not for anybody.")
    workspace.write(f"docs/{'long_name_' * 12}.md", f"{AUTHOR}, https://tarn.example.edu/{'a' * 200}")
    workspace.edit("identity", replacements=[{"find": AUTHOR, "replace": "Somebody"}])
    done, page = build()
    text = page.inner_text("body")
    assert done.returncode == 1 and "ships" not in page.inner_text("nav") + page.inner_text("#files")
    for expected in (
        "Private.",
        "No bundle was written",
        "2 rows = 1 kept + 1 withheld",
        "Round pebbles",
        "No scanner",
    ):
        assert expected in text
    assert "tarn.example.edu" in page.inner_text("#links")

    page.get_by_text("Copy fix").first.click()
    page.get_by_text("Copied").wait_for()
    workspace.edit("policy", **yaml.safe_load(page.evaluate("navigator.clipboard.readText()")))
    done, page = build()
    files = [file for file in workspace.bundle.rglob("*") if file.is_file()]
    total = f"{len(files)} files, {sized(sum(file.stat().st_size for file in files))}"
    assert done.returncode == 0 and total in done.stdout and total in page.inner_text("#files")
    page.select_option("#files-kind", "generated")
    assert {"croissant.json", "MANIFEST.json"} < set(page.locator("#files .row > code").all_inner_texts())
    page.select_option("#files-kind", "repaired")
    assert page.locator("#files .row > code").all_inner_texts() == [f"docs/{'long_name_' * 12}.md"]
    assert page.locator("#files .row > code").bounding_box()["width"] > 250


def test_the_report_is_refused_inside_the_upload_and_found_if_it_gets_there(workspace):
    for page in (workspace.bundle / "report.html", workspace.root / "docs/method.md"):
        assert packager("build", workspace.root, "--report", page).returncode == 2
    assert not workspace.bundle.exists()
    workspace.write("docs/summary.txt", as_page(Report(), "scan"))
    done = packager("scan", workspace.root / "docs", "--generic-only", "--format", "json")
    assert [item["rule"] for item in json.loads(done.stdout)["findings"]] == ["identity.private_report"]

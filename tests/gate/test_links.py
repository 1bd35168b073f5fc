import base64
import json
import random
import shutil
from collections import Counter

import pytest

import packager
from packager.core.listing import listing
from packager.formats.pieces import ReadOptions
from packager.gate import scanner as module
from packager.gate.links import MOST_LISTED
from packager.gate.scanner import scan_entries
from packager.render.text import as_text
from packager.runtime.workers import Workers


def links(root, workers=None):
    return scan_entries(listing(root), [], ReadOptions(), workers or Workers()).details["links"]


def addresses(hosts):
    return {entry["address"]: entry["count"] for host in hosts for entry in host["addresses"]}


PAGE = "https://tarn.example.edu/~ok/a"


@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [
        ("a.md", f"See [it]({PAGE}), **{PAGE}** or <{PAGE}>.", {PAGE: 3}),
        ("a.md", "https://en.example.org/wiki/Toad_(animal).", {"https://en.example.org/wiki/Toad_(animal)": 1}),
        ("a.md", f"Café, 100\\% and &amp; beside {PAGE}", {PAGE: 1}),
        ("a.md", "www.tarn.edu and github.com/fen/toads", {"www.tarn.edu": 1, "github.com/fen/toads": 1}),
        ("a.md", "fen.github.io, git@git.tarn.edu:fen/t.git", {"fen.github.io": 1, "git@git.tarn.edu:fen/t.git": 1}),
        ("a.bib", "arXiv:2501.99999, doi:10.5281/z.1.", {"arXiv:2501.99999": 1, "doi:10.5281/z.1": 1}),
        ("a.sh", "cp s3://fen-data/x ftp://ok:hunter2@tarn.edu/y", {"s3://fen-data/x": 1, "ftp://tarn.edu/y": 1}),
        ("a.md", f"https://p.edu/login?url={PAGE}", {f"https://p.edu/login?url={PAGE}": 1, PAGE: 1}),
        ("a.md", "https://p.edu/?u=http%3A%2F%2Fq.edu", {"https://p.edu/?u=http%3A%2F%2Fq.edu": 1, "http://q.edu": 1}),
        ("a.jsonl", '{"a": "x\\nhttps:\\/\\/www.tarn.edu\\/b"}\n', {"https://www.tarn.edu/b": 1}),
        ("a.jsonl", '{"a": "x\\nwww.tarn.edu\\ttarn.org/b"}\n', {"www.tarn.edu": 1, "tarn.org/b": 1}),
        ("a.js", "load('//cdn.tarn.edu/a.js')", {"cdn.tarn.edu/a.js": 1}),
        ("a.csv", f"page,n\n{PAGE},1\n{PAGE},2\n", {PAGE: 2}),
        ("a.html", f"<html><p>{PAGE}</p><a href='{PAGE}'>here</a></html>", {PAGE: 2}),
        ("a.txt", f"see {PAGE} today".encode("utf-16"), {PAGE: 1}),
        ("a.txt", base64.b64encode(f"see {PAGE} today".encode()), {PAGE: 1}),
        ("a.py", "'http://localhost:80' 'file:///x' f'https://{host}/' self.net/2; a/b.com/c; x@y.org/z", {}),
    ],
)
def test_each_address_counts_once_however_it_is_written(tmp_path, name, content, expected):
    (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    hosts = links(tmp_path)
    assert addresses(hosts) == expected
    assert sum(host["count"] for host in hosts) == sum(expected.values())


def test_a_secret_in_an_address_is_masked(tmp_path):
    token = "hf_" + "".join(random.Random(1).choices("abcdefghijklmnopqrstuvwxyzABCDEFGH", k=34))
    (tmp_path / "get.sh").write_text(f"curl https://tarn.edu/a?token={token}\n")
    (address,) = addresses(links(tmp_path))
    assert address.startswith("https://tarn.edu/a?") and token not in address


def test_a_large_table_loses_no_host_and_no_count_however_it_is_shared(tmp_path, monkeypatch):
    rng = random.Random(2)
    rows = [f"https://pictures.example.org/{rng.randrange(10**5)}.jpg,{'x' * 60}" for _ in range(30_000)]
    rows[29_000] = "https://zz.tarn.edu/a,x"
    (tmp_path / "large.csv").write_text("page,note\n" + "\n".join(rows))
    (tmp_path / "notes.md").write_text("https://pictures.example.org/zz-ours")
    monkeypatch.setattr(module, "_SHARED_FILE_BYTES", 10**6)
    monkeypatch.setattr(module, "_GROUP_BYTES", 10**6)
    crowded, lone = alone = links(tmp_path)
    assert (crowded["count"], len(crowded["addresses"])) == (30_000, MOST_LISTED)
    assert crowded["addresses"][0] == {
        "address": "https://pictures.example.org/zz-ours",
        "count": 1,
        "path": "notes.md",
    }
    assert crowded["unlisted"] == 30_000 - sum(addresses([crowded]).values())
    assert addresses([lone]) == {"https://zz.tarn.edu/a": 1}
    assert "29001" in lone["files"][0]["location"].replace(",", "")
    assert links(tmp_path, Workers(3)) == alone


def test_every_listed_count_is_exact_though_most_addresses_were_dropped(tmp_path):
    rng = random.Random(3)
    written = [f"https://h{rng.randrange(40)}.example.org/{rng.randrange(300)}" for _ in range(25_000)]
    (tmp_path / "list.txt").write_text("".join(f"{address} {'x' * 99}\n" for address in written))
    hosts, counts = links(tmp_path), Counter(written)
    assert len(hosts) == 40 and all(host["addresses"] for host in hosts)
    listed = addresses(hosts)
    assert MOST_LISTED <= len(listed) < MOST_LISTED + 40
    assert listed == {address: counts[address] for address in listed}


def test_build_and_check_agree_with_and_without_the_cache_and_put_the_users_hosts_first(workspace, tmp_path):
    workspace.write("docs/sources.md", f"One.\n{PAGE}\n")
    first = packager.build(workspace.root, jobs=1)
    hosts = {entry["host"]: entry for entry in first.details["links"]}
    assert hosts["tarn.example.edu"]["files"] == [{"path": "docs/sources.md", "location": "line 2", "count": 1}]
    own = [host for host, entry in hosts.items() if not entry["routine"]]
    assert sorted(own) == ["example.org", "huggingface.co", "tarn.example.edu"]
    assert list(hosts)[:3] == own and "schema.org" in hosts
    text = "\n".join(as_text(first))
    assert "tarn.example.edu (1)" in text and "schema.org" not in text
    expected = json.dumps(first.details["links"])
    assert json.dumps(packager.build(workspace.root, jobs=1).details["links"]) == expected
    workspace.write("docs/method.md", "Counted thrice.\n")
    assert json.dumps(packager.build(workspace.root, jobs=1).details["links"]) == expected
    archive = shutil.make_archive(tmp_path / "upload", "zip", workspace.bundle)
    assert json.dumps(packager.check(archive, project=workspace.root, jobs=1).details["links"]) == expected

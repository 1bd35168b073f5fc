import json
import re

import pytest

from packager.detect.base import Batch
from packager.detect.identity import PRIVATE_REPORT_MARKER
from packager.detect.identity.search import Search
from packager.formats.pieces import Kind, Role, Text
from packager.registry.identity import Identity
from tests.detect.identity_support import errors, scan

NOBODY = Identity()

LEAKS = {
    "home_path": [
        ("hparams.yaml", "out: !!python/object/apply:pathlib.PosixPath\n- /\n- home\n- pvarn\n- runs\n"),
        "prefix: /home/pvarn/miniconda3",
        "/Users/pvarn/Desktop",
        json.dumps("C:\\Users\\nvarn\\x"),
        r"c:\users\tvarn",
        "/mnt/c/Users/pvarn/x",
        r"\/home\/pvarn\/x",
        "file:///home/pvarn/x",
        "%2Fhome%2Fpvarn%2Fx",
        "/nfs/home/pvarn",
        "/global/homes/p/pvarn/x",
        "/home/mark/x",
        "PATH=/usr/bin:/home/pvarn/bin",
        json.dumps("pwd\n/home/pvarn"),
        "#!/home/pvarn/bin/python",
        "-I/home/pvarn/include",
        "<td>/home/pvarn</td>",
        "cache/-home-pvarn-proj/x",
        "/n/home03/pvarn/x",
        "cd ~pvarn/data",
        "/tmp/pytest-of-pvarn/x",
        "D:/OneDrive - Tarnvik/x",
        "File \x1b[0;32m/home/pvarn/x.py",
        "/home/пётр/x",
        "sqlite:////home/pvarn/a.db",
        "路径/home/pvarn/x",
    ],
    "cluster_path": [
        r"\\fs01.tarnvik.edu\share\x",
        "/scratch/pvarn/run",
        "/gpfs/data/tarnlab/x",
        "/afs/tarnvik.edu/user",
        "/data/users/pvarn/x",
        r" \\tarnfs01\share\x",
        "/mnt/lustre/pvarn/x",
        "/localscratch/pvarn/runs",
        "file:///localscratch/pvarn/runs",
        "cd /scratch-local/pvarn/runs",
        "/scratch.global/varn003/x",
        "/tarnstor/scratch/pvarn/x",
        "/fen/u/pvarn/x",
        "/rds/general/user/pv925/home/x",
        "/nethome/pvarn/x",
        "/data/user/pvarn/x",
        "cd /u/pvarn",
        "/scratch/runs/pvarn",
        "/tarnfs/pvarn/cache",
        "/scratch/user/pellsingh/x",
        "/zhome/81/b/206091/logs",
        "#SBATCH --output=/fen/pvarn/a.out",
    ],
    "address": [
        "Mail p.varn@tarnvik.edu.",
        "pvarn [at] tarnvik [dot] edu",
        "{pv,qr}@tarnvik.ac.uk",
        "12+pvarn@users.noreply.github.com",
        "pvarn at tarnvik dot edu",
        "mailto:pvarn@gmail.com",
    ],
    "author_field": [
        ("paper.tex", "\\author{\\textbf{Pell Varn}}"),
        ("a.py", '__author__ = "Pell Varn"'),
        ("a.py", "# Author: Pell Varn\n"),
        ("a.py", '"""\n@author: pvarn\n"""'),
        ("A.java", " * @author Pell Varn\n"),
        ("pyproject.toml", 'authors = [\n  { name = "Pell Varn" },\n]'),
        ("setup.py", "setup(name='x', author='Pell Varn')"),
        (".github/CODEOWNERS", "# owners\n* @pvarn\n"),
        ("setup.py", "author='Anonymous, Pell Varn'"),
        ("setup.cfg", "author = Pell Varn\n"),
        ("CITATION.cff", "authors:\n  - family-names: Varn\n"),
        ("package.json", '{"author": "Pell Varn"}'),
        ("a.tex", "\\author{Pell Varn}"),
        ("a.tex", "\\author[1]{Pell Varn}"),
        ("Dockerfile", "FROM x\nMAINTAINER Pell Varn\n"),
        ("DESCRIPTION", 'Authors@R: c(person("Pell", "Varn"))'),
        ("pom.xml", "<developer>\n <name>Pell Varn</name></developer>"),
        ("a.ipynb", '{"metadata": {"authors": [{"name": "Pell Varn"}]}}'),
        ("a.md", "---\nauthors:\n  - Pell Varn\n"),
        ("croissant.json", '{"creator": {\n "@type": "sc:Person",\n "name": "Pell Varn"}}'),
        ("a.md", "**Authors:** Pell Varn, Q. Rell\n"),
    ],
    "account": [
        "total 8\ndrwxr-xr-x 2 pvarn users 4096 Mar  3 10:11 runs\n",
        "#SBATCH --account=tarnlab\n",
        "export WANDB_ENTITY=tarnlab\n",
        ("a.py", 'wandb.init(project="x", entity="tarnlab")'),
        "pvarn@tarngpu:~/x$ ls",
        ("wandb/run-1/wandb-metadata.json", '{"username": "pvarn"}'),
        ("mlruns/0/a/tags/mlflow.user", "pvarn"),
        ("mlruns/0/a/meta.yaml", "user_id: pvarn\n"),
        ("a.ipynb", '"user": {"displayName": "Pell Varn"}'),
        "events.out.tfevents.1700000000.tarngpu.1.0",
        "https://wandb.ai/tarnlab/x/runs/ab12",
        "[pvarn@login1 ~]$ ls",
        (".github/FUNDING.yml", "github: [pvarn]"),
        ("a.gii", "<Name><![CDATA[UserName]]></Name>\n<Value><![CDATA[pvarn]]></Value>"),
    ],
    "organization_field": [("sub-01_T1w.json", '{"InstitutionName": "Tarnvik General"}')],
    "orcid": ["https://orcid.org/0000-0001-2345-6789"],
    "share_link": [
        "https://drive.google.com/file/d/1aZ9xQ7pLm3Kd8Rt5Vw/view",
        "https://www.overleaf.com/read/qzxwvbnmkjhg",
    ],
    "private_report": [f'<meta name="{PRIVATE_REPORT_MARKER}" content="1">', json.dumps({PRIVATE_REPORT_MARKER: True})],
}

HARMLESS = [
    (
        "paper.tex",
        "\\author{First Author\\\\\nInstitution1\\\\\n{\\tt firstauthor@i1.org}} hippo@cs.cranberry-lemon.edu",
    ),
    "-rw-r--r-- 1 root root 4096 Mar  3 10:11 a.csv\n-rw-r--r-- 1 1000 1000 12 Mar  3 10:11 b.csv\n",
    ("paper.tex", "\\author{\\textbf{Anonymous Authors}}"),
    ("paper.tex", "\\author{Anonymous Author(s)\\\\\nAffiliation\\\\\nAddress\\\\\n\\texttt{email}}"),
    "anonymous.paper41@gmail.com, sub2026.anon@proton.me, ~approx/2, https://x.org/~pvarn/a, ~tokens/s",
    "Written by GPT-4",
    ("package-lock.json", '{"deprecated": "write to pvarn@tarnvik.edu"}'),
    ("sub-01_T1w.json", '{"InstitutionName": "Anonymous Hospital"}'),
    "cd /home/user/x /home/$USER/y /home/<name>/z /home/{user}/a /home/runner/work",
    "/Users/Shared /home/your_name/ /home/xxx/ /home/USERNAME",
    r"C:\Users\Public C:\Users\%USERNAME% C:\Users\YourName\x /home/ubuntu ",
    r"/home/jovyan/work /home/user1/ /home/.cache /home/...",
    "https://example.com/home/news/x www.site.org/home/pvarn src/home/Header.js",
    "../home/pvarn href='/home/index.html' ${BASE}/home/pvarn",
    "/scratch/$USER/x /scratch/data/run1 /data/images/x.png /mnt/data /api/users/12 /users/profile/ /gpfs/path/to/data",
    "anonymous@example.com git@github.com:ANONYMOUS/x.git noreply@github.com you@university.edu",
    "a@b.T x@w.to(d) icon@2x.png pkg@1.2.3 mAP@0.5",
    "your.name@gmail.com x@self.net user@host:~$ root@0a1b2c3d4e5f:/workspace#",
    "Copyright (c) 2019 Pell Varn <pvarn@tarnvik.edu>\nWrite to contact@physionet.org.",
    '@article{x,\n  author = {Varn, Pell},\n}\n@book{y,\n author = "Pell Varn",\n}',
    "https://github.com/mlcommons/croissant https://huggingface.co/datasets/anonymous/x https://pvarn.github.io s3://tarn-data/x",
    (
        "a.py",
        "author = row.author\nauthor: str\nauthor=None\nf(author=name)\n"
        "__author__ = 'Anonymous Authors'\nwandb.init(entity=args.entity)",
    ),
    ("third_party/x/a.py", '__author__ = "Pell Varn <pvarn@tarnvik.edu>"'),
    (
        "CITATION.cff",
        "authors:\n  - name: Anonymous\nreferences:\n  - type: article\n    authors:\n      - family-names: Varn\n",
    ),
    ("croissant.json", '{"creator": {"name": "Anonymous"}, "isBasedOn": [{"creator": {"name": "Pell Varn"}}]}'),
    ("books.json", '{"author": "Jane Austen"}'),
    "#SBATCH --account=YOUR_ACCOUNT\n#SBATCH -A my_project\nevents.out.tfevents.1700000000.0a1b2c3d4e5f.1.0",
    "0000-0002-1825-0097 0000-0001-2345-6780 https://drive.google.com/file/d/FILE_ID/view",
    "pip install bleurt@https://example.org/x.zip",
    "Thanks to Pell Varn <pvarn@tarnvik.edu> for the fix.",
    ("eval/pycocoevalcap/bleu.py", "# Author: Pell Varn <pvarn@tarnvik.edu>"),
    ("lib/fen-2.4.jar!/META-INF/maven/pom.xml", "<developer><name>Pell Varn</name></developer>"),
    f"The marker is `{PRIVATE_REPORT_MARKER}`.",
]


def _errors(case, **options):
    path, text = case if isinstance(case, tuple) else ("notes.md", case)
    return errors(text, NOBODY, path=path, **options)


@pytest.mark.parametrize(("rule", "case"), [(rule, case) for rule, cases in LEAKS.items() for case in cases])
def test_each_leak_is_one_error(rule, case):
    assert [found for found, _ in _errors(case)] == [f"identity.{rule}"]
    assert _errors(case, generic=False) == []


@pytest.mark.parametrize("case", HARMLESS)
def test_placeholders_and_third_parties_do_not_block(case):
    assert _errors(case) == []


ENTRY = "@article{varn2025,\n  title={Toads {and} Frogs},\n  author={Varn, Pell and Rell, Quen},\n  year={2025}\n}"
FENCED = f"```bibtex\n{ENTRY}\n```"

# A rule, and a text in which «» mark all that it finds. Staging replaces exactly that.
SPANS = [
    ("home_path", "«/tarnstor/fs1/home/pvarn»/runs/a"),
    ("home_path", "«/home/icb/pell.smith»/runs/a"),
    ("home_path", "«/home/018219422»/miniconda3/bin"),
    ("home_path", "(«C:\\Users\\pvarn»...f a union"),
    ("home_path", "«C:\\Users\\Pell Varn»\\Downloads"),
    ("cluster_path", "«/gpfs/data/tarn-lab/users/pvarn»/toadbench/x"),
    ("cluster_path", "«/tarnstor/scratch/tvk/pvarn»/runs"),
    ("cluster_path", "«/localscratch/pvarn»/toadbench/x"),
    ("local_path", "«/work/pv1107»/toads"),
    ("local_path", "«/fen/work/pvarn»/toads/"),
    ("local_path", "«/zhangweilin»/projects/data/a.h5"),
    ("local_path", "«D:\\zhangweilin»\\data\\a.h5"),
    ("library_proxy", "https://«www-jstor-org.proxy.library.nqu.edu»/stable/1"),
    ("library_proxy", "http://«eds.a.ebscohost.com.proxy.library.nqu.edu»/eds"),
    ("library_proxy", "http://«0-www.jstor.org.heron.nqu.edu»/stable/1"),
    ("library_proxy", "https://«doi-org.lama.tarnvik.fr»/10.1/a"),
    ("library_proxy", "https://«www-toadjournal-com.virtual.nqu.edu.au»/a"),
    ("library_proxy", "https://«toads-net.tarnvik.idm.oclc.org»/a"),
    ("library_proxy", "https://«www-nature-com.eu1.proxy.openathens.net»/a"),
    ("library_proxy", "http://«www-cnki-net-s.vpn.nqu.edu.cn»:8118/a"),
    ("library_proxy", "https://«vpn.nqu.edu.cn»/https/" + "7a" * 24 + "/a"),
    ("library_proxy", "«https://ezproxy.tarnvik.no/login?url=»https://toads.org/a"),
    ("library_proxy", "«https://gate.tarnvik.no/login?qurl=»https%3A%2F%2Fdoi.org%2F10.1"),
    ("library_proxy", "«https://go.openathens.net/redirector/nqu.edu?url=»https://toads.org/a"),
    ("own_citation", f"## Citation\n\n«Please cite our paper:\n\n{FENCED}»\n\n## Licence\n"),
    ("own_citation", f"Enjoy. «If you find this useful, consider citing:\n{ENTRY}\n\n{ENTRY}»\n\nThanks."),
    ("own_citation", f"## Cite our work\n«{FENCED}\nFor the second version:\n{FENCED}»\n"),
    ("own_citation", f"«Cite us:\n{FENCED}»\nWe also use:\n@misc{{a, author={{Ada Fenwick}}}}"),
    ("cluster_path", "«/scratch/groups/tarnvik/pvarn»/toads"),
    ("local_path", "«/scratch/datasets/pvarn»"),
    ("own_citation", f"«如果有帮助,请引用我们的论文:\n{FENCED}»\n"),
    ("own_citation", f"## BibTeX\n«{FENCED}»\n"),
    ("own_citation", f"<p>Please cite us:</p><pre>«{ENTRY}»</pre>"),
    ("own_citation", "«Please cite:\n\n> Pell Varn and Quen Rell. Toads. 2025.»\n\nMore."),
    ("own_citation", "«If you use this, cite [our paper](https://arxiv.org/abs/2501.99999).»\n\nMore."),
    ("own_citation", f"«Please cite our paper, Müller’s:\n```\n{ENTRY}\n{'x' * 3000}\n```»\n"),
    ("half_anonymous", '@article{a,\n  title={Toads},\n  author={«Anonymous and Pell V{\\"a}rn»}\n}'),
    ("half_anonymous", '@misc{a, author = "«Varn, Pell and Anonymous Author 2»"}'),
    ("half_anonymous", 'authors = ["Anonymous", "«Pell Varn", "Quen Rell»"]'),
    ("half_anonymous", "\\author{Anonymous \\And «Pell Varn»}"),
]

SILENT = [
    "/home/user/toadbench/x /scratch/anonymous/toadbench/x /data/xxx/toadbench/x",
    "/scratch-nvme/ml-datasets/imagenet/ILSVRC/ /data/datasets/nuscenes/x /models/Qwen2.5-VL/x /root/autodl-tmp/x/",
    "ftp://ftp.toads.org/users/pvarn/a http://ns.adobe.com/xap/1.0/ https://toads.org/data/fenrun/a",
    "/shop/user/getCart/ /api/users/pvarn/ /usr/share/nfs/pvarn/ D:\\data\\toads\\a.h5",
    "https://proxy.golang.org/x https://www-jstor-org.translate.goog/a https://www.nature.com.edgekey.net/",
    "https://ezproxy.example.edu/login?url=https://doi.org/1 https://shop.toads.com/login?url=https://shop.toads.com/a",
    "config.ezproxy.id https://docs.openathens.net/a https://www.nqu.edu.cn/a https://toad-org.netlify.app/",
    f"If you use CheXpert, please also cite the original paper:\n{FENCED}",
    f"## References\n{FENCED}\nSee \\cite{{varn2025}}. We cite Pell Varn and Quen Rell, 2025.",
    "## Citation\nPlease cite our paper:\n@misc{a, author={Anonymous Author 3 and Anonymous Authors and others}}",
    "## Citation\n\nCitation withheld for double-blind review.\n\n## Credits\nPell Varn and Quen Rell, 2025.",
    'authors = ["Anonymous", "Anonymous Author 3", "Anonymous Institution"] anonymous@example.org',
    "#SBATCH --account=anonymous_lab\n/scratch/anonymous2/x /home/anonymous2/x https://example.org/anonymous",
    "datasets@huggingface.co, evaluationsdatasets@neurips.cc\n# Copyright 2020 The HuggingFace Team",
]


def _spans(text, kind=Kind.PROSE, path="notes.md"):
    batch = Batch([Text(text.encode(), kind, path=path)])
    return [(hit.rule, batch.data[hit.start : hit.end].decode()) for hit in Search(NOBODY, generic=True).hits(batch)]


@pytest.mark.parametrize(("rule", "marked"), SPANS)
def test_a_hit_spans_what_must_go_and_no_more(rule, marked):
    inside = marked.partition("«")[2].partition("»")[0]
    assert _spans(marked.replace("«", "").replace("»", "")) == [(f"identity.{rule}", inside)]


@pytest.mark.parametrize("marked", [marked for rule, marked in SPANS if rule.endswith("_path")])
@pytest.mark.parametrize("placeholder", ["/home/user", "/scratch/anonymous"])
def test_a_placeholder_in_place_of_a_path_leaves_nothing_to_find(marked, placeholder):
    assert _spans(re.sub("«.*»", placeholder, marked)) == []


@pytest.mark.parametrize("text", SILENT)
def test_placeholders_and_look_alikes_do_not_even_warn(text):
    assert _spans(text) == []


def test_rows_are_searched_for_proxies_and_clusters():
    row = json.dumps(
        {"source": "https://www-jstor-org.ezp.nqu.edu/1", "image": "/fen/scratch2/pvarn/1.png", "by": "/u/pvarn"}
    )
    assert [rule for rule, _ in _spans(row, Kind.ROWS)] == ["identity.library_proxy", "identity.cluster_path"]


def test_a_project_file_may_not_name_an_author_after_a_placeholder():
    stated = 'authors = [{name = "Anonymous"}, {name = "Pell Varn"}]'
    assert _errors(("pyproject.toml", stated)) == [("identity.author_field", "Pell Varn")]


@pytest.mark.parametrize(
    ("url", "warns"),
    [
        ("https://github.com/fenlab/engine.git", True),
        ("ssh://git@git.tarnvik.edu:22/pvarn/engine", True),
        ("https://github.com/anonymous/engine.git", False),
        ("https://example.org/anonymous", False),
        ("../engine.git", False),
    ],
)
def test_a_submodule_leads_to_its_owner(url, warns):
    found = _spans(f'[submodule "e"]\r\n\tpath = e\r\n\turl = {url}\r\n', path=".gitmodules")
    assert found == [("identity.link", url)] * warns


def test_rows_may_name_other_people_but_no_home_folder():
    row = json.dumps({"author": "Pell Varn", "mail": "pvarn@tarnvik.edu", "image": "/home/pvarn/1.png"})
    assert [(item.rule, item.match) for item in scan(row, NOBODY, kind=Kind.ROWS, path="a.jsonl")] == [
        ("identity.home_path", "/home/pvarn")
    ]


def test_undecoded_bytes_give_paths_alone():
    assert errors(b"\x01Z/home/pvarn/x\0 pvarn@tarnvik.edu\0", NOBODY, kind=Kind.BYTES) == [
        ("identity.home_path", "/home/pvarn")
    ]
    assert errors(b"\x01Z/net/scratch/pvarn/x\0", NOBODY, kind=Kind.BYTES) == [
        ("identity.cluster_path", "/net/scratch/pvarn")
    ]


@pytest.mark.parametrize(
    ("role", "value", "rule"),
    [
        (Role.AUTHOR, "Pell Varn", "identity.author_field"),
        (Role.AUTHOR, "王伟", "identity.author_field"),
        (Role.ORGANIZATION, "Tarnvik General", "identity.organization_field"),
        (Role.POSITION, "51.2, 4.4", "identity.position"),
        (Role.POSITION, "0.0, 0.0", None),
        *(
            (Role.AUTHOR, default, None)
            for default in ("", "Anonymous", "openpyxl", "Microsoft Office User", "python-docx", "root")
        ),
    ],
)
def test_fields_are_judged_by_their_role(role, value, rule):
    assert errors(value, NOBODY, kind=Kind.FIELD, role=role) == ([(rule, value)] if rule else [])


@pytest.mark.parametrize(
    ("name", "folder"),
    [
        (".git", ".git"),
        ("a/.git/objects/ab", "a/.git"),
        ("a/.hg/x", "a/.hg"),
        (".SVN/x", ".SVN"),
        ("x.git/HEAD", "x.git"),
        (".github/a.yml", None),
        (".gitattributes", None),
        ("a.git", None),
    ],
)
def test_version_control_is_reported_at_its_folder(name, folder):
    found = scan(name, NOBODY, kind=Kind.NAME, path=f"code.zip!/{name}")
    assert [(item.rule, item.path) for item in found] == (
        [("identity.version_control", f"code.zip!/{folder}")] if folder else []
    )

"""What `init` reads off a repository. Every name, address and id here is invented."""

import pytest

from packager.init.registries import draft_registries
from packager.registry.load import load_project
from packager.runtime.options import Options
from tests.init.test_init import folder, git, write  # noqa: F401

README = """# PebbleSet

[Maren Oskvärd](https://maren-pages.net/)<sup>1</sup>, Teodor Vasquell<sup>2</sup>

<sup>1</sup>Tindal Polytechnic Institute, <sup>2</sup>Fenwick Marine Laboratory

[Paper](https://arxiv.org/abs/2402.98761) | [Project Page](https://stones.tarnvik.net/set/)

PebbleSet is based on [SandSet](https://arxiv.org/abs/1901.98762) and uses [tools](https://github.com/sandlab/tools).
The data is also on [Zenodo](https://doi.org/10.5281/zenodo.99887761).

## Models

| Model | Link |
|---|---|
| Gravel Net | [paper](https://arxiv.org/abs/2003.98763) |

## Citation

Please cite our paper:

```
@article{osk2024cairn,
  title={{PebbleSet}: Counting Stones on Very Long Beaches},
  author={Oskv{\\"a}rd, Maren and Vasquell, Teodor and van der Strel, Odile and others}
}
```

Please also cite the original data:

```
@article{quill2019, title={Sand Seen From Very Far Away}, author={Quillfeather, Ada}, eprint={1901.98762}}
```

## Acknowledgements

Runs used the Gannetby cluster in 2023-2024, under grant FF-7712345.
"""


@pytest.fixture
def drafted(folder, tmp_path):  # noqa: F811
    def draft(files, remote="https://github.com/pebbleset/PebbleSet.git", commits=()):
        root = tmp_path / "repository"
        write(root, files)
        git(root, "init", "-q")
        git(root, "remote", "add", "origin", remote)
        for name, email in commits:
            git(root, "commit", "--allow-empty", "-qm", "a", name=name, email=email)
        assert draft_registries(root, None, Options(jobs=1)).ok
        return load_project(root), (root / "registries/identity.yaml").read_text("utf-8")

    return draft


def test_the_whole_author_list_and_the_work_are_told_from_what_is_cited(drafted):
    project, text = drafted(
        {
            "README.md": README,
            "LICENSE": "MIT License\n\nCopyright (c) 2024 The PebbleSet Team\n",
            "setup.py": 'setup(author="PebbleSet Team", author_email="pebbleset@gmail.com")\n',
            "src/a.py": "# Author: Jorun Ruudsen\nCACHE = '/home/kwendr7/cache'\n",
            "src/b.py": "# Adapted from the sand tools.\n# Author: Ada Quillfeather\n",
            "data/a.csv": "id,source\n1,https://www-jstor-org.proxy.library.nordhav.edu/stable/1\n",
            "talk.rtf": "{\\rtf1 Counting Stones on Very Long Beaches}",
        }
    )
    identity = project.identity
    assert identity.anonymize
    names = [person.name or person.usernames[0] for person in identity.people]
    assert names == ["Maren Oskvärd", "Teodor Vasquell", "Odile van der Strel", "Jorun Ruudsen", "kwendr7"]
    assert set(identity.organizations) == {"Tindal Polytechnic Institute", "Fenwick Marine Laboratory"}
    assert set(identity.works) == {
        "PebbleSet: Counting Stones on Very Long Beaches",
        "https://maren-pages.net/",
        "https://arxiv.org/abs/2402.98761",
        "https://stones.tarnvik.net/set/",
        "https://doi.org/10.5281/zenodo.99887761",
        "github.com/pebbleset",
    }
    assert set(identity.terms) == {"cairn paper", "FF-7712345", "Gannetby", "pebbleset@gmail.com", "nordhav.edu"}
    assert "- Gannetby  # From README.md, a cluster." in text
    assert "/talk.rtf" in project.policy.exclude


def test_an_institution_is_read_from_what_the_annotators_were_told(drafted):
    files = {
        "tasks/faq.md": "We are a group at Tindal Polytechnic. Data is from the University of Sandholm.\n",
        "tasks/form.html": '<a href="https://lab.nqu.edu/">North Quay University</a> is collecting these.\n',
    }
    identity = drafted(files, "https://github.com/nqu-vision/set")[0].identity
    assert set(identity.organizations) == {"Tindal Polytechnic", "North Quay University", "NQU"}
    assert identity.terms == ("nqu.edu",)


def test_the_lab_at_the_authors_institution_is_theirs_and_a_strangers_is_not(drafted):
    text = "We are part of the QV2 group at Tindal Polytechnic. Data is from the Shore Lab at Sandholm University.\n"
    identity = drafted({"tasks/faq.md": text}, "https://github.com/nqu-vision/set")[0].identity
    assert set(identity.organizations) == {"Tindal Polytechnic", "QV2 group"}
    assert identity.terms == ("QV2",)


def test_a_citation_in_plain_text_a_logo_and_a_committer_without_a_name(drafted):
    readme = (
        "Stones\n======\n\nIf you use it, please cite the following paper:\n\nIlse Wendrow and Teodor Vasquell, "
        '"`Counting Stones on Very Long Beaches <https://wendrow.net/stones.pdf>`_", Proceedings of Shores, 2014.\n'
    )
    files = {"README.rst": readme, "img/nqu.png": "x", "img/tpi.png": "x", "img/pipeline.png": "x"}
    commits = [("Ilse Wendrow", "ilse@nqu.edu")] * 9 + [("=", "=")]
    project, _ = drafted(files, "https://github.com/nqu-vision/set", commits)
    assert {"Teodor Vasquell", "Counting Stones on Very Long Beaches"} <= set(project.identity.declared)
    assert "https://wendrow.net/stones.pdf" in project.identity.works
    assert not project.identity.terms
    assert project.policy.exclude == ("/img/nqu.png", "/img/tpi.png")


def test_a_citation_file_gives_the_work(drafted):
    cff = (
        "title: PebbleSet\nauthors: [{given-names: Ilse, family-names: Wendrow}]\npreferred-citation:\n"
        "  title: Counting Stones on Very Long Beaches\n  doi: 10.1234/stones.2024.77\n"
        "references: [{title: Sand Seen From Very Far Away, doi: 10.1234/sand.1}]\n"
    )
    project, _ = drafted({"CITATION.cff": cff, "a.txt": "x"}, "https://github.com/rocklab9/set")
    works = {"Counting Stones on Very Long Beaches", "10.1234/stones.2024.77", "github.com/rocklab9/set"}
    assert set(project.identity.works) == works


def test_a_vendor_that_the_code_imports_and_a_passer_by_do_not_take_their_domains(drafted):
    commits = [("Maren Oskvärd", "maren@openai.com")] * 6 + [("Ada Quillfeather", "ada@sandlab.edu")]
    files = {"README.md": README, "a.py": "import openai\n", "LICENSE": "Copyright (c) OpenAI\n"}
    project, text = drafted(files, "https://github.com/openai/PebbleSet", commits)
    identity = project.identity
    assert not [email for person in identity.people for email in person.emails]
    assert {"maren@openai.com", "ada@sandlab.edu", "github.com/openai/PebbleSet"} <= set(identity.declared)
    assert "openai" not in map(str.lower, identity.declared)
    assert "# - OpenAI  # From LICENSE; left out" in text

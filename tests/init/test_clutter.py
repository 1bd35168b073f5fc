import pytest

from packager.core.listing import Listed, Node
from packager.init.clutter import exclusions


@pytest.mark.parametrize(
    ("path", "pattern"),
    [
        ("data/DO_NOT_UPLOAD/a/b.csv", "/data/DO_NOT_UPLOAD/"),
        ("data/keys (don't share) [2].csv", r"/data/keys (don't share) \[2\].csv"),
        ("rawDoNotDistribute/a.csv", "/rawDoNotDistribute/"),
        ("labels_donotupload2.csv", "/labels_donotupload2.csv"),
        ("not-for-release/a.csv", "/not-for-release/"),
        ("docs/internal_use_only.pdf", "/docs/internal_use_only.pdf"),
        ("原始数据请勿上传/a.csv", "/原始数据请勿上传/"),
        ("data/raw/DO_NOT_UPLOAD.txt", "/data/raw/"),
        ("DO_NOT_UPLOAD.txt", "/DO_NOT_UPLOAD.txt"),
        ("data/do_not_answer.csv", None),
        ("scripts/upload.py", None),
        ("results/piano_share.csv", None),
        ("configs/no_shared_weights.yaml", None),
    ],
)
def test_a_name_that_says_not_to_upload_it_is_left_out(path, pattern):
    files = [Listed(each, each, Node.FILE, 1) for each in (path, "data/test.csv")]
    proposals, rest = exclusions(files)
    assert [proposal.pattern for proposal in proposals] == ([pattern] if pattern else [])
    assert rest == (files[1:] if pattern else files)

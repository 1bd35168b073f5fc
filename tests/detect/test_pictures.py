import numpy as np
import pytest
from PIL import Image, ImageOps
from scipy import ndimage

from packager.detect.pictures import PictureIndex, files, marking, thumbprint, write_index
from tests.detect.phantoms import CHANGES, as_jpeg, chart, chest, cropped, eight_bit, in_small_panel, labelled


class Index(PictureIndex):
    def row(self, picture):
        found = self.match(picture)
        return found and found.row


@pytest.fixture(scope="module")
def index_of(tmp_path_factory):
    def make(pictures, **options):
        (prints := tmp_path_factory.mktemp("index") / "prints").write_bytes(b"".join(map(thumbprint, pictures)))
        write_index(prints)
        return Index(prints.parent, **options)

    return make


@pytest.fixture(scope="module")
def index(index_of):
    return index_of(map(chest, range(24)))


@pytest.mark.parametrize("change", CHANGES)
def test_a_changed_picture_is_told_from_its_look_alikes(index, change):
    rng, row = np.random.default_rng(0), list(CHANGES).index(change) % 24
    assert index.row(CHANGES[change](eight_bit(chest(row)), rng)) == row


def test_other_radiographs_do_not_match(index):
    assert [index.row(chest(seed)) for seed in range(500, 506)] == [None] * 6


@pytest.mark.parametrize("pose", Image.Transpose)
def test_a_picture_with_margins_of_its_own_matches_without_them_in_any_pose(pose, index_of):
    picture = eight_bit(chest(1))
    index = index_of([chest(0), ImageOps.expand(picture, (90, 0, 20, 50))])
    assert index.row(picture.transpose(pose)) == 1


def test_a_picture_withheld_twice_still_matches(index_of):
    index = index_of([chest(1), as_jpeg(eight_bit(chest(1)), 90), chest(2)])
    assert index.row(CHANGES["white boxes, text, arrow"](eight_bit(chest(1)), np.random.default_rng(0))) in (0, 1)


def test_a_windowed_slice_matches_among_its_neighbours(index_of):
    volume = ndimage.gaussian_filter(np.random.default_rng(0).normal(size=(24, 40, 40)), (4, 1, 1))
    slices = [Image.fromarray(np.float32(np.asarray(chest(0)) + 6000 * ndimage.zoom(layer, 8))) for layer in volume]
    shown = CHANGES["window that clips 10-50%"](eight_bit(slices[12]), np.random.default_rng(0))
    assert index_of(slices).row(shown) in (11, 12, 13)


@pytest.mark.parametrize("mode", ["P", "LA", "RGBA", "CMYK", "YCbCr", "I", "F", "I;16", "I;16B"])
def test_every_mode_is_read(index, mode):
    assert index.row(eight_bit(chest(5)).convert(mode)) == 5


def test_one_very_bright_marker_does_not_flatten_a_deep_picture(index_of):
    pixels = np.array(chest(1))
    pixels[10:20, 10:20] = 65535
    assert index_of([Image.fromarray(pixels)]).row(eight_bit(chest(1))) == 0


def test_charts_in_one_frame_match_only_themselves(index_of):
    index = index_of(map(chart, range(3)))
    assert [index.row(chart(seed)) for seed in range(6)] == [0, 1, 2, None, None, None]


def test_a_plain_picture_has_no_print_and_matches_nothing(index):
    faint = np.random.default_rng(0).integers(254, 256, (400, 400), np.uint8)
    dot = Image.new("L", (200, 200))
    dot.paste(255, (90, 90, 100, 100))
    for picture in (Image.new("RGB", (99, 99)), Image.linear_gradient("L"), Image.fromarray(faint), dot, chest(0, 12)):
        assert thumbprint(picture) is None
        assert index.row(picture) is None


@pytest.mark.parametrize("size", [(24, 24), (24, 3000), (5000, 30), (49, 47)])
def test_an_odd_shape_is_no_fault(index, size, index_of):
    picture = Image.fromarray(np.random.default_rng(0).integers(0, 256, (*size, 3), np.uint8))
    assert index.row(picture) is None
    assert index_of([picture]).row(picture) == 0


@pytest.mark.parametrize("inverted", [False, True])
@pytest.mark.parametrize(
    "pose", [Image.Transpose.FLIP_LEFT_RIGHT, Image.Transpose.ROTATE_90, Image.Transpose.TRANSVERSE]
)
def test_a_crop_is_placed_where_it_was_cut_in_any_pose(index, pose, inverted):
    piece = cropped(eight_bit(chest(7)), (0.1, 0.3, 0.4, 0.15)).transpose(pose)
    found = index.match(ImageOps.invert(piece) if inverted else piece)
    corners = np.linalg.solve(found.frame, np.c_[marking.shared_corners(found), np.ones(4)].T)[:2]
    assert found.row == 7
    assert [*corners.min(axis=1), *corners.max(axis=1)] == pytest.approx([0.1, 0.3, 0.6, 0.85], abs=0.01)


def test_crops_of_other_radiographs_do_not_match_even_in_the_deep_search(index_of):
    deep = index_of(map(chest, range(8)), deep=True)
    pieces = [cropped(eight_bit(chest(seed)), (0.1, 0.2, 0.4, 0.3)) for seed in (600, 601, 5)]
    assert list(map(deep.row, pieces)) == [None, None, 5]


@pytest.mark.parametrize("dress", [labelled, in_small_panel])
def test_shared_labels_borders_and_frames_make_no_match(index_of, dress):
    index, other = index_of([dress(eight_bit(chest(1)))]), dress(eight_bit(chest(2)))
    others = [other, as_jpeg(other.convert("RGB"), 70), cropped(other, (0, 0, 0.55, 0.6))]
    assert list(map(index.row, others)) == [None] * 3
    assert index.row(as_jpeg(dress(eight_bit(chest(1))).convert("RGB"), 80)) == 0


def test_an_index_that_is_sorted_in_piles_is_the_same(index_of, monkeypatch):
    pictures = [chest(seed, 160) for seed in range(5)]
    at_once = index_of(pictures).files
    monkeypatch.setattr(files, "_PRINTS_AT_ONCE", 2)
    monkeypatch.setattr(files, "_BYTES_FOR_A_PILE", 6000)
    in_piles, keys = index_of(pictures).files, np.arange(1 << at_once.key_bits)
    assert len(at_once.postings(keys)[0]) == at_once.records["features"].sum() > 0
    assert in_piles.postings(keys)[0].tobytes() == at_once.postings(keys)[0].tobytes()
    assert in_piles.copy(4) == at_once.copy(4)


def test_an_empty_index_matches_nothing(index_of):
    assert index_of([]).match(chest(2)) is None

import pytest

from packager.formats.pieces import Picture
from packager.registry.identity import Identity
from packager.sanitize import repair
from tests.formats import carriers
from tests.formats.reading import NAME, hits, of_type, pieces, rules

XMP = f'<x:xmpmeta xmlns:x="adobe:ns:meta/"><dc:creator>{NAME}</dc:creator></x:xmpmeta>'.encode()


@pytest.mark.parametrize("kind", ["heic", "avif"])
def test_metadata_goes_and_pixels_stay(tmp_path, kind):
    data = carriers.heif(NAME) if kind == "heic" else carriers.image_file("AVIF", exif=carriers.exif(NAME), xmp=XMP)
    (file := tmp_path / f"photo.{kind}").write_bytes(data + b"\1 by " + NAME.encode())
    before = pieces(file.name, data)
    assert repair(file, file.name, data[:4096], Identity())
    after = pieces(file.name, file.read_bytes())
    assert hits(before)
    assert (hits(after), rules(after)) == ([], set())
    assert of_type(after, Picture)[0].load().tobytes() == of_type(before, Picture)[0].load().tobytes()
    assert not repair(file, file.name, data[:4096], Identity())

"""Invented pictures, and the changes that people make to pictures."""

import io

import cv2
import numpy as np
from matplotlib import colormaps
from matplotlib.figure import Figure
from PIL import Image, ImageDraw, ImageFont, ImageOps
from scipy import ndimage


def chest(seed, size=320, variety=1.0):
    """A 12-bit, chest-like phantom. All have the same organs; `variety` scales how far build and posture differ."""
    rng = np.random.default_rng(seed)

    def vary(amount):
        return rng.normal(0, amount * variety)

    def blob(x0, y0, width, height, edge=0.06):
        distance = np.hypot((x - x0) / width, (y - y0) / height)
        return 0.5 - 0.5 * np.tanh((distance - 1) / edge)

    def texture(cells):
        field = Image.fromarray(rng.normal(size=(cells, cells)).astype(np.float32))
        return np.asarray(field.resize((size, size), Image.Resampling.BICUBIC))

    y, x = np.mgrid[-1 : 1 : size * 1j, -1 : 1 : size * 1j].astype(np.float32)
    x = x * (1 + vary(0.05)) + vary(0.03) + vary(0.03) * y + 0.012 * variety * texture(5)
    y = y * (1 + vary(0.05)) + vary(0.04) + 0.012 * variety * texture(5)
    body = np.maximum(blob(0, 0.3, 0.88, 1.25), blob(0, -0.62, 1.1, 0.24, 0.15))
    lungs = sum(blob(side * 0.38, -0.05, 0.3 + vary(0.015), 0.66 + vary(0.04), 0.1) for side in (-1, 1))
    lungs *= (1 - blob(0.13, 0.27, 0.31 + vary(0.03), 0.27)) * (1 - blob(-0.36, 0.85 + vary(0.04), 0.5, 0.38))
    ribs = np.maximum(0, np.sin((y - 0.55 * (abs(x) - 0.25) ** 2) * (36 + vary(1.5)) + vary(0.8))) ** 2
    spine = np.exp(-((x / 0.09) ** 2)) * (1 + 0.12 * np.sin(y * 55 + vary(1)))
    collar = np.exp(-(((y + 0.55 + vary(0.03) + 0.2 * abs(x)) / 0.03) ** 2)) * (abs(x) > 0.08)
    vessels = lungs * (0.025 * texture(18) + 0.02 * texture(45))
    density = body * (0.62 + 0.2 * spine + 0.08 * collar + 0.012 * texture(14)) + lungs * (0.09 * ribs - 0.4) + vessels
    return Image.fromarray((np.clip(density + 0.05 + 0.006 * texture(size), 0, 1) * 4095).astype(np.uint16))


def chart(seed):
    """Line, bar and scatter charts, all in one frame."""
    rng, figure = np.random.default_rng(seed), Figure(figsize=(4, 3))
    axes = figure.add_subplot(title="Accuracy by step", xlabel="step", xlim=(0, 12), ylim=(0, 1))
    (axes.plot, axes.bar, axes.scatter)[seed % 3](np.arange(1, 12), np.sort(rng.random(11)))
    return rendered(figure)


def rendered(figure):
    buffer = io.BytesIO()
    figure.savefig(buffer, format="png", dpi=100)
    return Image.open(buffer)


def eight_bit(image):
    if image.mode in ("L", "RGB", "RGBA"):
        return image.convert("L" if image.mode == "L" else "RGB")
    values = np.asarray(image, np.float32)
    return Image.fromarray(np.rint((values - values.min()) / np.ptp(values) * 255).astype(np.uint8))


def as_jpeg(image, quality):
    buffer = io.BytesIO()
    image.save(buffer, "JPEG", quality=quality)
    return Image.open(buffer)


def windowed(image, rng):
    low, high = np.percentile(image, (rng.uniform(5, 25), rng.uniform(75, 95)))
    return image.point(lambda value: min(255, max(0, round((value - low) / (high - low) * 255))))


def annotated(image, rng, colours):
    image, side = image.convert("RGB"), min(image.size)
    draw, width = ImageDraw.Draw(image), max(1, side // 130)
    for colour in colours:
        x, y = rng.uniform(0.1, 0.6, 2) * image.size
        draw.rectangle(
            (x, y, x + rng.uniform(0.15, 0.35) * side, y + rng.uniform(0.15, 0.35) * side), None, colour, width
        )
        draw.text((x, y - side / 18), "opacity 0.93", colour, ImageFont.load_default(side / 22))
    tip = rng.uniform(0.3, 0.7, 2) * image.size
    draw.line((*tip, *(tip + side / 5)), colours[0], width)
    draw.regular_polygon((*tip, side / 35), 3, 45, colours[0])
    return image


def heat_map(image, rng):
    heat = ndimage.zoom(rng.random((7, 7)) ** 3, (image.height / 7, image.width / 7), order=1)
    colours = Image.fromarray(colormaps[rng.choice(["jet", "hot", "viridis"])](heat / heat.max(), bytes=True))
    return Image.blend(image.convert("RGB"), colours.convert("RGB"), rng.uniform(0.3, 0.5))


def masked(image, rng):
    layer, corner = Image.new("RGBA", image.size), rng.uniform(0.1, 0.5, 2) * image.size
    ImageDraw.Draw(layer).ellipse((*corner, *(corner + np.multiply(image.size, 0.4))), (255, 40, 0, 110))
    return Image.alpha_composite(image.convert("RGBA"), layer)


def padded(image, rng):
    margins = tuple(int(share * image.width) for share in rng.uniform(0, 0.3, 4))
    return ImageOps.expand(image, margins, str(rng.choice(["black", "white"])))


def cropped(image, shares):
    return ImageOps.crop(image, tuple(int(share * side) for share, side in zip(shares, image.size * 2, strict=True)))


def centre_crop(image, rng):
    """As torchvision's Resize(256) and CenterCrop(224)."""
    image = ImageOps.cover(image, (256, 256), Image.Resampling.BILINEAR)
    left, top = (image.width - 224) // 2, (image.height - 224) // 2
    return image.crop((left, top, left + 224, top + 224))


def piece(image, rng, share):
    """That share of each side, from anywhere."""
    before = rng.uniform(0, 1 - share, 2)
    return cropped(image, [*before, *(1 - share - before)])


def clahe(image, rng):
    return Image.fromarray(cv2.createCLAHE(rng.uniform(2, 4)).apply(np.asarray(image.convert("L"))))


def strangers(rng, count, size):
    return [eight_bit(chest(int(rng.integers(10**8, 10**9)), 160)).resize(size) for _ in range(count)]


def in_figure(image, rng, rows=1, columns=1):
    figure, others = Figure(figsize=(2.4 * columns + 1, 2.4 * rows + 1)), strangers(rng, rows * columns - 1, image.size)
    others.insert(rng.integers(rows * columns), image)
    for axes, shown in zip(figure.subplots(rows, columns, squeeze=False).flat, others, strict=True):
        axes.imshow(np.asarray(shown), cmap=rng.choice(["gray", "bone", "viridis"]))
        axes.set_title("Prediction")
        axes.axis(rng.choice(["on", "off"]))
    return rendered(figure)


def in_small_panel(image):
    """Most of the figure is frames and text that other figures share."""
    figure = Figure(figsize=(6, 4))
    first, *others = figure.subplots(2, 2).flat
    first.imshow(np.asarray(image), cmap="gray")
    for axes in others:
        axes.plot(np.sin(np.arange(40) / 3))
        axes.text(2, -0.5, "training loss by epoch\nvalidation loss by epoch")
    return rendered(figure)


def labelled(image):
    """With what one hospital burns into all its films."""
    image = ImageOps.expand(ImageOps.expand(image, 3, "white"), 24)
    draw, font = ImageDraw.Draw(image), ImageFont.load_default(22)
    draw.multiline_text((8, 4), "PORTABLE AP\nSEMI-ERECT\nL 104 kV", "white", font, stroke_width=2, stroke_fill="black")
    draw.text((60, image.height - 26), "EXAMPLE GENERAL WARD 4", "white", font)
    return image


def tiled(image, rng):
    columns, rows = [(2, 1), (3, 1), (2, 2)][rng.integers(3)]
    sheet, tiles = (
        Image.new("RGB", (image.width * columns, image.height * rows)),
        strangers(rng, rows * columns - 1, image.size),
    )
    tiles.insert(rng.integers(rows * columns), image)
    for number, tile in enumerate(tiles):
        sheet.paste(tile, (number % columns * image.width, number // columns * image.height))
    return sheet


def gamma(image, exponent):
    return image.point(lambda value: round(255 * (value / 255) ** exponent))


CHANGES = {
    "8 bits": lambda image, rng: image,
    "resized to 64-600 px": lambda image, rng: image.resize((int(rng.integers(64, 600)),) * 2),
    "other aspect ratio": lambda image, rng: image.resize((300, 170), Image.Resampling.NEAREST),
    "JPEG, quality 30": lambda image, rng: as_jpeg(image, 30),
    "gamma 0.45 or 2.2": lambda image, rng: gamma(image, rng.choice([0.45, 2.2])),
    "window that clips 10-50%": windowed,
    "inverted": lambda image, rng: ImageOps.invert(image),
    "equalised": lambda image, rng: ImageOps.equalize(image),
    "CLAHE": clahe,
    "flipped or turned": lambda image, rng: image.transpose(Image.Transpose(int(rng.integers(7)))),
    "coloured boxes, text, arrow": lambda image, rng: annotated(image, rng, ["red", "lime", "yellow"]),
    "white boxes, text, arrow": lambda image, rng: annotated(image, rng, ["white", "white"]),
    "heat map": heat_map,
    "translucent mask": masked,
    "margins": padded,
    "cropped unevenly, 0-6% a side": lambda image, rng: cropped(image, rng.uniform(0, 0.06, 4)),
    "centre crop of 224 from 256": centre_crop,
    "75% of each side": lambda image, rng: piece(image, rng, 0.75),
    "50% of each side": lambda image, rng: piece(image, rng, 0.5),
    "tilted by 3-30 degrees": lambda image, rng: image.rotate(rng.uniform(3, 30), Image.Resampling.BILINEAR),
    "cropped and squeezed": lambda image, rng: cropped(image, (0.1, 0.05, 0.25, 0.1)).resize((224, 224)),
    "heat map on a crop": lambda image, rng: heat_map(centre_crop(image, rng), rng),
    "in a figure with axes": in_figure,
    "one of 6 panels": lambda image, rng: in_figure(image, rng, 2, 3),
    "one of 2-4 touching tiles": tiled,
    "gamma, flip, box, 224 px, JPEG": lambda image, rng: as_jpeg(
        annotated(ImageOps.mirror(gamma(image, 0.7)), rng, ["red"]).resize((224, 224)), 70
    ),
}

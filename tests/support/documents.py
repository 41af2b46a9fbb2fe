"""Pictures, scans, PDFs and chip files for tests."""

import io
import struct

import cv2
import numpy as np
import PIL.Image
import pillow_heif

pillow_heif.register_heif_opener()


def encoded(image, kind, **options):
    picture = image if isinstance(image, PIL.Image.Image) else PIL.Image.fromarray(image)
    file = io.BytesIO()
    picture.save(file, kind, **options)
    return file.getvalue()


def pages(images, kind, **options):
    first, *rest = map(PIL.Image.fromarray, images)
    return encoded(first, kind, save_all=True, append_images=rest, **options)


def data_page(photo, dpi=300, ghost=0.5, ghost_photo=None):
    """A 125x88 mm data page with blue writing, a 35x45 mm print, and a pale copy `ghost` times its size."""

    def px(mm):
        return round(mm * dpi / 25.4)

    def paste(picture, x, y, scale, opacity):
        picture = cv2.resize(picture, (px(35 * scale), px(45 * scale)), interpolation=cv2.INTER_AREA)
        place = page[px(y) : px(y) + picture.shape[0], px(x) : px(x) + picture.shape[1]]
        place[:] = cv2.addWeighted(picture, opacity, place, 1 - opacity, 0)

    def write(text, x, y):
        cv2.putText(page, text, (px(x), px(y)), cv2.FONT_HERSHEY_SIMPLEX, dpi / 270, (0, 0, 255), px(0.25))

    page = np.full((px(88), px(125), 3), (236, 232, 220), np.uint8)
    paste(photo, 5, 18, 1, 1)
    if ghost:
        paste(photo if ghost_photo is None else ghost_photo, 86, 18, ghost, 0.35)
    write("PASSPORT  UTOPIA  L898902C3", 5, 14)
    for row, text in enumerate(["ERIKSSON", "ANNA MARIA", "12 AUG 1974", "ZENITH", "15 APR 2032"]):
        write(text, 43, 24 + 8 * row)
    write("P<UTOERIKSSON<<ANNA<MARIA<<<<<<<<<<<<<<<", 4, 71)
    write("L898902C36UTO7408122F1204159ZE184226B<<<", 4, 79)
    return page


def on_a4(page, dpi=300, turns=0):
    sheet = np.full((round(11.69 * dpi), round(8.27 * dpi), 3), 250, np.uint8)
    page, margin = np.rot90(page, turns), dpi // 2
    sheet[margin : margin + page.shape[0], margin : margin + page.shape[1]] = page
    return sheet


def tlv(tag, *values):
    value = b"".join(values)
    size = len(value).to_bytes(max((len(value).bit_length() + 7) // 8, 1))
    return bytes.fromhex(tag) + (size if len(value) < 128 else bytes([128 + len(size)]) + size) + value


def iso_19794(*images, points=0, short=0):
    """A record that states a size of zero, and lengths that are `short` bytes short."""
    blocks = b"".join(
        struct.pack(">IH14x", 32 + 8 * points + len(image) - short, points) + bytes(8 * points + 12) + image
        for image in images
    )
    return tlv("5F2E", b"FAC\x00010\x00", struct.pack(">IH", 14 + len(blocks) - short, len(images)), blocks)


def iso_39794(image, unknown=b""):
    for tag in ("80", "A0", "A0", "A1", "30", "A1", "65", "A1", "7F2E"):
        image = unknown + tlv(tag, image)
    return image


def dg2(*records):
    header = tlv("A1", tlv("87", b"\1\1"), tlv("88", b"\0\x08"))
    faces = [tlv("7F60", header, record) for record in records]
    return tlv("75", tlv("7F61", tlv("02", bytes([len(faces)])), *faces))


def pdf_of(*objects):
    """Of numbered objects, with the catalogue first. A stream is a pair of its keys and its data."""
    parts = [b"%PDF-1.7\n"]
    for number, body in enumerate(objects, 1):
        if isinstance(body, tuple):
            body = b"<<%b/Length %d>>\nstream\n%b\nendstream" % (body[0], len(body[1]), body[1])
        parts.append(b"%d 0 obj\n%b\nendobj\n" % (number, body))
    return b"".join(parts) + b"trailer\n<</Root 1 0 R>>\n%%EOF"

"""Word's .docx, by way of HTML."""

import io
import zipfile

import mammoth

from nuggetjudge.data.documents.html import read_html
from nuggetjudge.data.documents.lines import Converted, Unreadable

MAX_XML_MB = 30
_COMPOUND_FILE = b"\xd0\xcf\x11\xe0"
_STYLES = "p[style-name='Title'] => h1:fresh"


def read_word(content: bytes) -> Converted:
    if content.startswith(_COMPOUND_FILE):
        raise Unreadable("it is encrypted, or in Word's old format; save it as .docx, unprotected")
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        parts = [part for part in archive.infolist() if "/media/" not in part.filename]
    if sum(part.file_size for part in parts) > MAX_XML_MB * 1e6:
        raise Unreadable(f"it unpacks to more than the limit of {MAX_XML_MB} MB; split it")
    result = mammoth.convert_to_html(
        io.BytesIO(content),
        style_map=_STYLES,
        include_embedded_style_map=False,
        convert_image=lambda _: [],
    )
    return read_html(result.value)

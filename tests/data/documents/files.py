"""Small PDF and Word files."""

import io
import zipfile

from pypdf import PdfWriter

from tests.fetching.site import drawn_pdf

_W = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'


def laid_out_pdf(*rows):
    """Each row is a type size and its cells."""
    return drawn_pdf(
        " ".join(
            f"BT /F1 {size} Tf {50 + 170 * column} {750 - 20 * line} Td ({cell}) Tj ET"
            for line, (size, *cells) in enumerate(rows)
            for column, cell in enumerate(cells)
        )
    )


def joined(*pdfs):
    writer, content = PdfWriter(), io.BytesIO()
    for pdf in pdfs:
        writer.append(io.BytesIO(pdf))
    writer.write(content)
    return content.getvalue()


def encrypted(pdf, password):
    writer, content = PdfWriter(clone_from=io.BytesIO(pdf)), io.BytesIO()
    writer.encrypt(password, "owner", algorithm="AES-128")
    writer.write(content)
    return content.getvalue()


def docx(*blocks):
    """A text is a paragraph, or with `#` a heading. A list of rows is a table."""

    def xml(block):
        if isinstance(block, list):
            rows = ("".join(f"<w:tc>{xml(cell)}</w:tc>" for cell in row) for row in block)
            return f"<w:tbl>{''.join(f'<w:tr>{row}</w:tr>' for row in rows)}</w:tbl>"
        style = '<w:pPr><w:pStyle w:val="Heading1"/></w:pPr>' if block[0] == "#" else ""
        return f"<w:p>{style}<w:r><w:t>{block.lstrip('#')}</w:t></w:r></w:p>"

    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        body = "".join(map(xml, blocks))
        archive.writestr(
            "word/document.xml", f"<w:document {_W}><w:body>{body}</w:body></w:document>"
        )
    return content.getvalue()

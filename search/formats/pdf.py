"""PDF files, a document each. Only the text layer is read."""

import re
import threading

from search.formats import limits
from search.formats.source import TOO_LONG, Source

_PDFIUM = threading.Lock()  # PDFium is not thread-safe, even across different files
_NO_TITLE = re.compile(r"^untitled|^microsoft word|\.(docx?|pdf|dvi|tex|indd)$", re.IGNORECASE)


def read(source: Source) -> dict[str, str]:
    import pypdfium2

    data = source.data(limits.WHOLE_FILE_BYTES)
    pages, length = [], 0
    try:
        with _PDFIUM, pypdfium2.PdfDocument(data) as file:
            title, author = (file.get_metadata_value(name) for name in ("Title", "Author"))
            for page in file:
                pages.append(page.get_textpage().get_text_range())
                page.close()
                length += len(pages[-1])
                if length > limits.DOCUMENT_CHARACTERS:
                    raise source.error(TOO_LONG)
    except (pypdfium2.PdfiumError, UnicodeError) as error:
        cause = "protected by a password" if "password" in str(error) else "not a readable PDF"
        raise source.error(cause) from None
    # PDFium marks the hyphen of a word that was split over two lines.
    text = re.sub("[\x02\ufffe]", "", "\n\n".join(pages)).replace("\r\n", "\n")
    if not text.strip():
        source.report.count("PDFs with no text, which may be scans that need OCR", source.name)
    return {"title": "" if _NO_TITLE.search(title) else title, "text": text, "author": author}

"""Reading pages as a browser does, and collections as they are stored."""

from html.parser import HTMLParser

from search.models import Collection


class _Fields(HTMLParser):
    def __init__(self):
        super().__init__()
        self.fields, self._select, self._textarea = {}, None, None

    def handle_starttag(self, tag, attributes):
        has = dict(attributes)
        name, kind = has.get("name"), has.get("type")
        if tag == "select":
            self._select = name
        elif tag == "option" and self._select and "selected" in has:
            self.fields[self._select] = has["value"]
        elif tag == "textarea":
            self._textarea, self.fields[name] = name, ""
        elif tag == "input" and kind in ("checkbox", "radio"):
            if "checked" in has:
                self.fields.setdefault(name, []).append(has.get("value", "on"))
        elif tag == "input" and name and kind not in ("file", "submit"):
            self.fields[name] = has.get("value", "")

    def handle_data(self, data):
        if self._textarea:
            self.fields[self._textarea] = data.removeprefix("\n").replace("\n", "\r\n")

    def handle_endtag(self, tag):
        self._textarea = None


def fields_of(page):
    """What the page's forms would send untouched."""
    parser = _Fields()
    parser.feed(page)
    return parser.fields


def contents(name="mine"):
    collection = Collection.objects.get(name=name)
    documents = [row.as_document() for row in collection.documents().order_by("position")]
    return documents, collection.topics(), collection.qrels()


def texts(name="mine"):
    return {document.id: document.text for document in contents(name)[0]}

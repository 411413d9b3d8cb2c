"""OpenDocument slides and drawings: each page under a numbered heading, with its speaker notes."""

from dsh_network.workers.convert import markdown
from dsh_network.workers.convert.documents.flow import Flow
from dsh_network.workers.convert.documents.odf import Walker
from dsh_network.workers.convert.documents.odf_styles import DRAW, PRESENTATION
from dsh_network.workers.convert.documents.package import Package
from dsh_network.workers.convert.rendered import Rendered


def read(package: Package, max_chars: int) -> Rendered:
    walker = Walker(package, "odp")
    flow = Flow(max_chars)
    body = walker.body()
    for number, page in enumerate(body.iterfind(f"*/{DRAW}page"), 1):
        if flow.full:
            break
        title, notes = flow.inner(), Flow(flow.room)
        shapes = []
        for shape in page:
            if shape.tag == f"{PRESENTATION}notes":
                walker.blocks(shape, notes)
            elif shape.get(f"{PRESENTATION}class") == "title":
                walker.blocks(shape, title)
            elif shape.get(f"{PRESENTATION}class") != "page-number":
                shapes.append(shape)
        visibility = walker.styles.setting("drawing-page", page.get(f"{DRAW}style-name"), f"{PRESENTATION}visibility")
        flow.slide(number, title.text(), hidden=visibility == "hidden")
        for shape in shapes:
            walker.block(shape, flow)
        flow.speaker_notes(notes)
    for kind in ("header", "footer"):
        flow.margins((kind, markdown.text(each.text or "")) for each in body.iterfind(f"*/{PRESENTATION}{kind}-decl"))
    walker.notes.write(flow)
    return Rendered(flow.text(), package.title())

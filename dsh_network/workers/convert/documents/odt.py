"""OpenDocument text: the body, then headers and footers, then notes and comments."""

from dsh_network.workers.convert.documents.flow import Flow
from dsh_network.workers.convert.documents.odf import Walker
from dsh_network.workers.convert.documents.odf_styles import OFFICE, STYLE
from dsh_network.workers.convert.documents.package import Package, local_name
from dsh_network.workers.convert.rendered import Rendered


def read(package: Package, max_chars: int) -> Rendered:
    walker = Walker(package, "odt")
    flow = Flow(max_chars)
    walker.blocks(walker.body(), flow)

    margins = []
    for margin in walker.shared.iterfind(f"{OFFICE}master-styles/{STYLE}master-page/*"):
        kind = local_name(margin).partition("-")[0]
        if kind in ("header", "footer") and margin.get(f"{STYLE}display") != "false":
            inner = flow.inner()
            walker.blocks(margin, inner)
            margins.append((kind, inner.text()))
    flow.margins(margins)
    walker.notes.write(flow)
    return Rendered(flow.text(), package.title())

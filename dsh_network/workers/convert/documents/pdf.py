import pdf_inspector

from dsh_network.workers.convert.rendered import Rendered


def read(data: bytes, max_chars: int) -> Rendered:
    return Rendered("\n\n".join(p.markdown for p in pdf_inspector.extract_pages_markdown_bytes(data).pages))

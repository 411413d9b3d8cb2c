"""RSS, RDF, Atom and JSON Feed as Markdown."""

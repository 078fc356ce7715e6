"""References and BibTeX."""

import assets
from app.sections.section import Section

section = Section("references", facts=lambda: {"bibtex": assets.read("papers.bib")})

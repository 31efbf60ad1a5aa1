"""Hooks for MkDocs, so that each link works on the site just as it does in the repository."""

import re
from collections import Counter
from pathlib import Path
from typing import Any

from mkdocs.structure.files import File, Files

ROOT = Path(__file__).resolve().parent.parent


def on_files(files: Files, config: Any) -> Files:
    """Lay the site out as the repository is: its pages, and each file that they link to."""
    pages = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/**/*.md"))]
    linked = {
        (page.parent / link).resolve()
        for page in pages
        for link in re.findall(r"\]\(([^)#\s]+)", page.read_text("utf-8"))
    }
    others = sorted(path for path in linked - {*pages} if ROOT in path.parents and path.is_file())
    names = (path.relative_to(ROOT).as_posix() for path in pages + others)
    ours = [File(name, str(ROOT), config.site_dir, config.use_directory_urls) for name in names]
    return Files([*ours, *(file for file in files if file.src_dir != config.docs_dir)])


def on_page_markdown(markdown: str, config: Any, **_: Any) -> None:
    """Give the page's headings the anchors that GitHub does, where a repeated one ends in -1."""
    seen = Counter[str]()

    def slugify(heading: str, separator: str) -> str:
        slug = re.sub(r"[^\w -]", "", heading.lower()).replace(" ", separator)
        seen[slug] += 1
        return f"{slug}-{seen[slug] - 1}" if seen[slug] > 1 else slug

    config.mdx_configs["toc"] = {"slugify": slugify, "permalink": "#"}

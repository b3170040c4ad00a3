"""The bank's Markdown as HTML, for outputs that the notebook does not render itself."""

from markdown_it import MarkdownIt


class _Markdown(MarkdownIt):
    def validateLink(self, url: str) -> bool:
        """A curve to read is an SVG, which runs no script as an image."""
        return url.startswith("data:image/svg+xml") or super().validateLink(url)


_MARKDOWN = _Markdown("commonmark", {"html": False}).enable("table")


def rendered(markdown: str) -> str:
    return _MARKDOWN.render(markdown)


def rendered_line(markdown: str) -> str:
    return _MARKDOWN.renderInline(markdown.strip())

"""Checks that the manual's links lead somewhere."""

import re

import pytest

import support

PAGES = sorted([*support.ROOT.glob("*.md"), *support.ROOT.glob("docs/*.md")])


def anchors(path):
    headings = re.findall(r"^#+ (.*)", path.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("path", PAGES, ids=lambda path: path.name)
def test_links_within_the_repository(path):
    for link in re.findall(r"\]\((?!https?:)([^)\s]+)\)", path.read_text()):
        name, _, anchor = link.partition("#")
        target = path.parent / name if name else path
        assert target.exists(), link
        assert not anchor or anchor in anchors(target), link


def test_the_readme_links_every_page():
    linked = set(re.findall(r"\]\(([^)#]+\.md)", (support.ROOT / "README.md").read_text()))
    assert linked | {"README.md"} == {str(path.relative_to(support.ROOT)) for path in PAGES}

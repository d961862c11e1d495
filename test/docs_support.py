"""Reads the examples and the tables of the manual."""

import re

import support


def page(name):
    return (support.ROOT / name).read_text()


def blocks(name, language):
    """The code blocks of a page that are in this language."""
    return re.findall(rf"^```{language}\n(.*?)^```", page(name), re.MULTILINE | re.DOTALL)


def rows(name, *headings):
    """The rows, without backquotes, of a page's one table whose first columns are these."""
    tables = [
        [
            [cell.strip().replace("`", "") for cell in line.split("|")[1:-1]]
            for line in text.splitlines()
        ]
        for text in re.findall(r"(?:^\|.*\n)+", page(name), re.MULTILINE)
    ]
    [table] = [table for table in tables if tuple(table[0][: len(headings)]) == headings]
    return [tuple(row) for row in table[2:]]

"""Checks the manual's reference tables against the code. test/rts checks that of the flags."""

import re

import support
import telemetry_support as telemetry
from docs_support import page, rows

OPTIONS = "docs/build-options.md"
MODULES = "docs/acton-rts-module.md"
TELEMETRY = "docs/telemetry.md"


def found_in(files, pattern):
    texts = (path.read_text() for path in support.ROOT.glob(files))
    found = [match for text in texts for match in re.findall(pattern, text, re.MULTILINE)]
    assert found
    return found


def missing_from(name, words):
    return sorted(set(words) - set(re.findall(r"\w+", page(name))))


def test_options_and_their_variables():
    listing = support.output([support.build("bin/acton-rts"), "options"])
    entry = r"^(\w+)\n +(.*)\.\n +Default: (.*)\n +Values: (.*)\n(?: +Environment: (.*))?"
    options, variables = [], []
    for name, meaning, default, values, variable in re.findall(entry, listing, re.MULTILINE):
        if variable == "only":
            variables.append((name, default, values, meaning))
        else:
            options.append((name, default, values, variable, meaning))
    assert rows(OPTIONS, "Option") == options
    assert rows(OPTIONS, "Variable", "Default") == variables


def test_variables_outside_the_table_of_options():
    assert missing_from(OPTIONS, found_in("gc/*.c", r'getenv\("(\w+)"')) == []


def test_gc_info():
    types = {
        "text": "str",
        "texts": "list[str]",
        "number": "u64",
        "flag": "bool",
        "optional": "?u64",
    }
    fields = found_in("gc/info.h", r'X\((\w+), +(\w+), +\d+, "(.*)"\)')
    assert rows(MODULES, "Field") == [(name, types[kind], text) for kind, name, text in fields]
    for _, name, text in fields:
        assert re.search(rf" {name} = \d+; // {text}\.\n", page("telemetry/acton_rts.proto"))


def test_metrics():
    with telemetry.Subject() as subject:
        text = telemetry.get(subject.port, "/metrics").body.decode()
    names = found_in("telemetry/metrics.c", r'"((?:acton|process)\.[\w.]+)"')
    families = re.findall(r"^# HELP (\S+) (.*)\n# TYPE \S+ (\w+)\n(.*)", text, re.MULTILINE)
    assert len(names) == len(families)
    expected = []
    for name, (family, meaning, kind, series) in zip(names, families):
        labels = [label for label in re.findall(r'(\w+)="', series) if label != "le"]
        remark = " (histogram)" if kind == "histogram" else ""
        expected.append((name, family, ", ".join(labels), meaning + remark))
    assert rows(TELEMETRY, "OTLP") == expected


def test_every_function_of_the_acton_modules_is_described():
    public = r"^(?:def|actor) ([a-zA-Z]\w*)"
    names = [
        *found_in("base/src/acton/**/*.act", public),
        *found_in("stdlib/*/telemetry.act", public),
    ]
    assert missing_from(MODULES, names) == []


def test_every_function_of_the_c_api_is_described():
    names = found_in("include/acton_rts.h", r"^\w.*\b(rts_\w+)\(")
    assert missing_from("docs/c-api.md", names) == []

"""Defines the shared fixtures, makes each case of a C test a pytest item, and prints totals."""

import os
import re

import pytest

import acton_support
import support

C_CASE = re.compile(r"^TEST(?:_WITH_TIMEOUT)?\(\s*(\w+)(?:,\s*(\d+))?\)", re.MULTILINE)
STATUS_SKIPPED = 77
EMULATOR = os.environ.get("EMULATOR", "").split()  # Runs the cases of another -Dtarget.


@pytest.fixture(params=support.GC_MODES)
def gc_mode(request):
    """The variables that choose each of the collector's modes."""
    return support.GC_MODES[request.param]


@pytest.fixture(scope="session", params=acton_support.VERSIONS)
def acton(request):
    """An acton_support.Acton for each supported version. One that is not installed is skipped."""
    return acton_support.get_acton(request.param)


def pytest_configure(config):
    config.addinivalue_line("markers", "acton_version(version): run under this Acton version only")


def is_for_other_acton_version(item):
    marker = item.get_closest_marker("acton_version")
    if not marker:
        return False
    [version] = marker.args
    assert version in acton_support.VERSIONS, f"{item.nodeid}: Acton {version} is not supported"
    assert "acton" in item.fixturenames, f"{item.nodeid}: acton_version needs the acton fixture"
    return item.callspec.params["acton"] != version


def pytest_collection_modifyitems(items):
    items[:] = [item for item in items if not is_for_other_acton_version(item)]


class CCase(pytest.Item):
    def __init__(self, *, timeout, **arguments):
        super().__init__(**arguments)
        self.timeout = timeout

    def runtest(self):
        program = support.build(str(self.path.relative_to(support.ROOT).with_suffix("")))
        result = support.run(
            [*EMULATOR, program, self.name], cwd=support.ROOT, timeout=self.timeout
        )
        if result.returncode == STATUS_SKIPPED:
            pytest.skip(result.stderr.strip())
        support.succeeded(result)

    def reportinfo(self):
        return self.path, 0, self.name


class CFile(pytest.File):
    def collect(self):
        for name, timeout in C_CASE.findall(self.path.read_text()):
            yield CCase.from_parent(self, name=name, timeout=int(timeout or 60))


def pytest_collect_file(file_path, parent):
    if file_path.name.endswith("_test.c"):
        return CFile.from_parent(parent, path=file_path)
    return None


def pytest_unconfigure(config):
    reporter = config.pluginmanager.get_plugin("terminalreporter")
    if not reporter:
        return

    def count(*outcomes):
        return sum(len(reporter.stats.get(outcome, [])) for outcome in outcomes)

    passed, failed, skipped = count("passed"), count("failed", "error"), count("skipped")
    reporter.write_line(f"{passed} passed, {failed} failed, {skipped} skipped")

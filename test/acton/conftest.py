"""All of programs/ is one project, built once for each Acton version and build mode."""

from dataclasses import dataclass
from pathlib import Path

import pytest

import support

BUILD_MODES = {"debug": (), "release": ("--release",), "no-threads": ("--no-threads",)}


@dataclass
class Programs:
    build_mode: str
    directory: Path

    def run(self, name, *arguments, **settings):
        return support.run([self.directory / name, *arguments], **settings)

    def get_lines(self, name, *arguments, **settings):
        """The lines of stdout of a run that must succeed."""
        return support.succeeded(self.run(name, *arguments, **settings)).stdout.splitlines()


@pytest.fixture(params=BUILD_MODES)
def programs(acton, request):
    sources = Path(__file__).parent / "programs"
    return Programs(request.param, acton.build_directory(sources, *BUILD_MODES[request.param]))

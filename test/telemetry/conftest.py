"""The Acton program that the exporters' tests observe."""

from pathlib import Path

import pytest


@pytest.fixture
def acton_program(acton):
    return acton.build_directory(Path(__file__).parent / "programs") / "exported"

"""What the suites that need outside tools share."""

from __future__ import annotations

import os
from typing import Callable

import pytest


@pytest.fixture(scope="session")
def require() -> Callable[[object, str], None]:
    """Skip a test whose tool is missing. In CI, which must have every tool, fail it."""

    def check(available: object, reason: str) -> None:
        if not available:
            (pytest.fail if "CI" in os.environ else pytest.skip)(reason)

    return check

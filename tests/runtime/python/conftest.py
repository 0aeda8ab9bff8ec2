import pytest

pytest.register_assert_rewrite("support")

import brook  # noqa: E402
from support import KERNELS  # noqa: E402


@pytest.fixture(scope="session")
def k():
    return brook.load(KERNELS)

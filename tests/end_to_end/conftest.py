import pytest

pytest.register_assert_rewrite("harness")


@pytest.fixture
def bench(tmp_path):
    from harness import Bench

    return Bench(tmp_path)

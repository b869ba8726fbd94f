import os

import pytest

pytest.register_assert_rewrite("harness")


@pytest.fixture
def bench(tmp_path):
    from harness import Bench

    return Bench(tmp_path)


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport():
    """In CI, a test that cannot run has failed."""
    report = (yield).get_result()
    if report.skipped and os.environ.get("CI") == "true":
        report.outcome = "failed"
        report.longrepr = f"nothing may be skipped in CI: {report.longrepr}"


pytest_make_collect_report = pytest_runtest_makereport

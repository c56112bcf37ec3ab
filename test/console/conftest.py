"""A real console on loopback, and a real browser. Every watcher and participant is simulated."""

from contextlib import ExitStack

import pytest
from browser import CHROMIUM, QUIET
from shared_files import EXAMPLES

import trust_planner as tp
from trust_planner.console.server import serving
from trust_planner.console.studies.design import load_study

SIZES = {"phone": {"width": 360, "height": 740}, "desktop": {"width": 1280, "height": 800}}


@pytest.fixture(scope="module")
def chromium():
    playwright = pytest.importorskip("playwright.sync_api")
    if not CHROMIUM:
        pytest.skip("chromium is not on the PATH")
    playwright.expect.set_options(timeout=60_000)
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=CHROMIUM, args=QUIET)


@pytest.fixture(params=SIZES)
def page(chromium, request):
    is_phone = request.param == "phone"
    with chromium.new_context(viewport=SIZES[request.param], has_touch=is_phone) as context:
        context.set_default_timeout(60_000)
        page = context.new_page()
        errors = []
        page.on("pageerror", lambda error: errors.append(error))
        yield page
        assert not errors
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")


@pytest.fixture
def expect(chromium):
    return pytest.importorskip("playwright.sync_api").expect


@pytest.fixture
def store(tmp_path):
    return tmp_path / "people.sqlite"


@pytest.fixture
def people(store):
    with tp.People(store) as opened:
        yield opened


@pytest.fixture(scope="module")
def rescue():
    return tp.Planner(tp.load_scenario(EXAMPLES / "rescue"))


@pytest.fixture
def console(store):
    """`console(*study files)` starts one, in place of the last. `console.stop()` ends it."""
    with ExitStack() as stack:

        def start(*studies, scenario=str(EXAMPLES / "rescue"), store=store, **where):
            stack.close()
            studies = list(map(load_study, studies))
            return stack.enter_context(serving(store, scenario, studies, **where))

        start.stop = stack.close
        yield start

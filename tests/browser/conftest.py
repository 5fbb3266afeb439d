import shutil

import pytest
from playwright.sync_api import sync_playwright

from verify.cli.main import run

QUIET = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-gpu",
    "--disable-quic",
    "--disable-sync",
    "--no-first-run",
]


@pytest.fixture(scope="session")
def browser():
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    assert program, "these tests need chromium on PATH"
    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=program, args=QUIET)
        yield chromium
        chromium.close()


@pytest.fixture(scope="session")
def reports(tmp_path_factory):
    """The address of the report that `rotaverify prove` writes with these arguments."""
    written = {}

    def address(*arguments):
        if arguments not in written:
            path = tmp_path_factory.mktemp("report") / "report.html"
            assert run(["prove", *map(str, arguments), "--html", str(path)]) == 0
            written[arguments] = path.as_uri()
        return written[arguments]

    return address


@pytest.fixture
def open_report(browser, reports):
    """Opens a report offline. It must ask for nothing else, and cause no message."""
    context = browser.new_context(offline=True)
    trouble = []

    def open_page(*arguments, width=1280):
        address, page = reports(*arguments), context.new_page()
        page.on("request", lambda asked: asked.url == address or trouble.append(asked.url))
        page.on("console", lambda message: trouble.append(message.text))
        page.set_viewport_size({"width": width, "height": 900})
        page.goto(address)
        return page

    yield open_page
    context.close()
    assert trouble == []

from pathlib import Path

from playwright.sync_api import expect

from harness.evidence.store import Chain
from tests.browser import browser, viewer
from tests.evals.convert.test_convert import convert
from tests.evidence.chains import SIGNER, call, foreign, open_run

MARKUP = "![x](https://example.test/x.png) **bold**"


def test_converted_logs_open_in_inspects_viewer():
    chain = Chain("t", Path("store"), SIGNER)
    run = open_run(chain)
    run.user_text = "Tidy the notes."
    run.write("prompt", "Heard.")
    call(run, text=MARKUP)
    call(run, "files/delete", rule="keep-notes")
    run.write("seal", "Run sealed.")
    chain.close()
    altered = foreign("store") / "000002.json"
    altered.write_text(altered.read_text().replace("Answer", "Forged"))
    turns, conversation = convert("t"), convert("t", "--conversation", "--task", "talk")
    broken = convert("f", status=1)
    with viewer("logs") as view, browser() as page:
        for address, texts in (
            (view.url(turns), ["Tidy the notes.", "5 Samples"]),
            (view.url(turns, 4), ["phionyx.pipeline.block", "keep-notes"]),
            (view.url(turns, 3, tab="messages"), [MARKUP]),
            (view.url(conversation, 1, tab="messages"), ["files/delete", "Blocked by rule 'keep-notes': No."]),
            (view.url(broken), ["Task failed", "envelope 2 was altered"]),
        ):
            page.goto(address)
            for text in texts:
                expect(page.get_by_text(text).locator("visible=true").first).to_be_visible()
        assert page.problems == []

"""The report, in a real browser."""

import os
import shutil
from dataclasses import replace
from pathlib import Path

import pytest
import toy

from convlab_topk_dst import Tracker
from convlab_topk_dst.data.corpus import load_corpus
from convlab_topk_dst.evaluation.attention_maps import AttentionMaps
from convlab_topk_dst.evaluation.scoring import Evaluation

MARKUP = "</script><img src=x onerror=\"document.title='run'\"> <b>zebra</b> {{ 7 * 7 }}"


@pytest.fixture
def page():
    browser_path = os.environ.get("CHROMIUM") or shutil.which("chromium")
    if not browser_path:
        pytest.skip("needs chromium on PATH, or its path in CHROMIUM")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=browser_path)
        yield browser.new_page()
        browser.close()


@pytest.fixture
def data(tmp_path):
    """Two dialogues have a gold value that nothing in the text supports."""
    files = toy.files()
    for dialogue in files["dialogues.json"][-2:]:
        dialogue["turns"][0]["state"]["bike"]["basket"] = "<i>wicker</i>"
    files["dialogues.json"][-1]["turns"][1]["utterance"] = MARKUP
    return toy.write_zip(tmp_path / "data.zip", files)


def test_the_page_is_offline_searchable_and_keeps_text_as_text(cli, toy_model, data, page, tmp_path):
    cli("evaluate", "--model", toy_model, "--data", data, "--report", tmp_path / "report.html")
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.goto((tmp_path / "report.html").as_uri())
    assert len(requests) == 1 and page.title() != "run" and not page.locator("img, details i").count()
    assert page.locator(".map").count() == 2 and page.locator("#words .word").count() > 10

    page.fill("#search", "wicker MISSED")
    assert page.locator("details:visible").count() == 2
    page.fill("#search", "zebra")
    assert page.inner_text("#shown") == "1"
    page.click("details:visible summary")
    shown = page.inner_text("details:visible")
    assert MARKUP in shown and "bike/basket\t<i>wicker</i>\t–\tmissed" in shown


def test_the_maps_have_scales_and_the_slots_sort_by_errors(cli, toy_model, data, page, tmp_path):
    cli("evaluate", "--model", toy_model, "--data", data, "--report", tmp_path / "report.html")
    page.goto((tmp_path / "report.html").as_uri())
    assert all("100%" in page.inner_text(f"#{section} .scale") for section in ("mixing", "words"))
    for descending in (True, False):
        page.click("#slots button:text-is('errors')")
        counts = list(map(int, page.locator("#slots tbody td:nth-child(2)").all_inner_texts()))
        assert counts == sorted(counts, reverse=descending) and counts[0] != counts[-1]


def test_a_domain_without_examples_has_no_rows(cli, toy_model, tmp_path):
    files = toy.files()
    for dialogue in files["dialogues.json"]:
        dialogue["turns"] = dialogue["turns"][:1]
    files["dialogues.json"] = [raw for raw in files["dialogues.json"] if "bike" not in raw["turns"][0]["utterance"]]
    data = toy.write_zip(tmp_path / "data.zip", files)
    cli("evaluate", "--model", toy_model, "--data", data, "--report", tmp_path / "report.html")
    report = (tmp_path / "report.html").read_text("utf-8")
    assert "<tr><th>cafe</th>" in report and "<tr><th>cafe/drink" in report and "<tr><th>bike" not in report


def test_a_tracker_that_runs_a_few_domains_at_a_time_has_maps_of_those(toy_model, toy_data):
    dialogues = [replace(raw, domains=("bike",)) for raw in load_corpus(toy_data).split("test")]
    maps = AttentionMaps(Evaluation(Tracker.from_pretrained(toy_model, precision="fp32"), dialogues, own_domains=True))
    assert maps.mixing[:, 3:, 3:].any() and not maps.mixing[:, :, :3].any()


def test_a_paper_preset_has_a_report_too(cli, data, tmp_path):
    model = Path(__file__).parents[1] / "fixtures/format-1/ddsa-topk-paper"
    cli("evaluate", "--model", model, "--data", data, "--report", tmp_path / "report.html")
    assert "Domain attention" in (tmp_path / "report.html").read_text("utf-8")

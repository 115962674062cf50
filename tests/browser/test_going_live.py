"""Two runs, from their comparison to promotion to the playground."""

import json

from playwright.sync_api import expect

from tests.browser.steps import press
from tests.samples import labelled_utterances, with_splits


def test_the_better_run_goes_live_is_tried_out_and_is_rolled_back(site, demo_page):
    site.load("live", with_splits(labelled_utterances(80)))
    site.token("demo-researcher", "live")
    weak, strong = (
        json.loads(site.run("train", "live", "--model", "attention-rnn", "--json", *options))["run"]
        for options in (["--set", "epochs=1", "--set", "learning_rate=0.000001"], ["--set", "epochs=8"])
    )
    site.run("promote", "live", weak)
    page = demo_page("researcher")

    def click(role, name):
        page.get_by_role(role, name=name).first.click()

    page.goto("/p/live/runs/")
    click("link", "Compare runs")
    page.get_by_label("First run").select_option(str(weak))
    page.get_by_label("Second run").select_option(str(strong))
    click("button", "Compare")
    expect(page.locator("#comparison")).to_contain_text("100.0")

    page.goto(f"/p/live/runs/{strong}/")
    click("link", "Promote")
    expect(page.locator("main")).to_contain_text(f"It would replace #{weak}")
    expect(page.locator("#comparison")).to_contain_text("dev")
    click("button", "Make it live")
    expect(page.locator("#live-run")).to_have_text(f"#{strong} attention-rnn")

    click("link", "Try it in the playground")
    page.get_by_label("Type an utterance").fill("週末、神戸の天気は？")
    press(page, "Enter")
    expect(page.locator("#intent")).to_have_text("Weather")
    expect(page.locator("#prediction .slot dd")).to_have_text(["週末", "神戸"])
    expect(page.locator(".attention tbody tr")).to_have_count(7)
    click("button", "Send it to the annotators")
    expect(page.get_by_role("status")).to_contain_text("Sent to the annotators")
    sent = site.export("live")[-1]
    assert (sent["text"], sent["split"], "intent" in sent) == ("週末、神戸の天気は？", "train", False)

    click("link", "Live model")
    click("button", f"Roll back to #{weak}")
    expect(page.locator("#history tbody tr")).to_have_count(3)
    click("link", "Try it in the playground")
    expect(page.locator("#models summary")).to_contain_text(f"#{weak} attention-rnn Live")


def test_a_token_is_made_and_revoked_and_the_api_is_tried_from_its_reference(site, demo_page):
    page, asked = demo_page("researcher"), []
    page.on("request", lambda request: asked.append(request.url))
    page.goto("/tokens/")
    page.locator("#id_name").fill("bot")
    press(page, "Enter")
    secret = page.locator("#secret").inner_text()
    assert site.post(secret, "projects/nowhere/work/", {})[0] == 404
    page.get_by_role("button", name="Revoke").first.click()
    expect(page.locator("input[value=bot]")).to_have_count(0)
    assert site.post(secret, "projects/nowhere/work/", {})[0] == 401

    page.get_by_role("link", name="API reference").click()
    page.get_by_placeholder("Filter by tag").fill("tokens")
    page.get_by_text("Your tokens, without their secrets.").click()
    page.get_by_role("button", name="Try it out").click()
    page.get_by_role("button", name="Execute").click()
    expect(page.locator(".live-responses-table")).to_contain_text('"results"')
    assert [url for url in asked if not url.startswith((site.url, "data:"))] == []

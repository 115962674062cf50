"""The quality and crowd tables as files."""

import csv
import io

from annotation.quality import gold_items
from annotation.web.pages import gold, quality
from tests.annotation.web.furnished import furnish
from tests.samples import HOSTILE


def test_each_table_downloads_whole_in_each_form(load, browser_of, tmp_path, monkeypatch):
    project = furnish("ranking", load, tmp_path)
    gold_items.make_gold(project.items.get(key="c1"), explanation="=長" * 50)
    client, campaign = browser_of(project), project.campaigns.get()
    for module in (gold, quality):
        monkeypatch.setattr(module, "PER_PAGE", 1)

    def rows(page, name):
        assert f"download={name}.csv" in client.get(f"/p/p/{page}/").text
        assert "| :--" in client.get(f"/p/p/{page}/?download={name}.md").text
        assert r"\begin{tabular}" in client.get(f"/p/p/{page}/?download={name}.tex").text
        sheet = client.get(f"/p/p/{page}/?download={name}.csv").content.decode("utf-8-sig")
        return list(csv.DictReader(io.StringIO(sheet)))

    figures = client.get("/p/p/quality/").context["figures"]
    summary = {row["Figure"]: row["Value"] for row in rows("quality", "agreement")}
    assert float(summary["Fleiss' κ"]) == figures["agreement"]["fleiss_kappa"]
    assert sorted(int(row["Answers"]) for row in rows("quality", "annotators")) == sorted(
        own["answers"] for own in figures["annotators"].values()
    )
    assert len(rows("quality", "labels")) == 3
    assert rows(f"people/{project.members.get(name='b').pk}", "agreement")[-1]["Figure"] == "Answers"
    assert [row["Explanation"] for row in rows("gold", "gold")] == ["'" + "=長" * 50, HOSTILE]
    assert [(row["Name"], float(row["Budget"])) for row in rows("campaigns", "campaigns")] == [(HOSTILE, 99)]
    [worker] = rows(f"campaigns/{campaign.pk}", "workers")
    assert worker["Crowd worker"] == campaign.participations.get().worker.member.name
    assert HOSTILE not in worker.values()  # their id on the platform

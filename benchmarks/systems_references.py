"""`python -m benchmarks.systems_references DATA`: what `systems` prints, against other programs.

It needs `pip install statsmodels ppi-python`.
"""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
from ppi_py import ppi_mean_ci, ppi_mean_pointestimate
from scipy.stats import ttest_ind, ttest_rel
from statsmodels.stats.multitest import multipletests

from annotation.core import Json
from annotation.files.jsonl import read_jsonl
from annotation.stats.means import powered_mean
from benchmarks import site
from benchmarks.predicting import MARUBATSU, run
from benchmarks.systems import JUDGES, WEIGHTS

DRAWS = 200


def dialogue_means(path: Path) -> pd.DataFrame:
    """A column for each system. The dialogues of each corpus are equally long, so their means will do."""
    rows = [
        (record["group"], each["system"], np.mean([WEIGHTS[vote["label"]] for vote in each["votes"]]))
        for record in read_jsonl(path)
        for each in record["candidates"]
    ]
    return pd.DataFrame(rows, columns=["group", "system", "score"]).pivot_table("score", "group", "system")


def check_tests(board: Json, means: pd.DataFrame) -> None:
    print(", ".join(f"{each['name']} {each['score']['value']:.3f}" for each in board["systems"]))
    tests = [
        ttest_rel(means[pair["a"]], means[pair["b"]])
        if pair["paired"]
        else ttest_ind(means[pair["a"]].dropna(), means[pair["b"]].dropna(), equal_var=False)
        for pair in board["pairs"]
    ]
    ours = {
        "means": [each["score"]["value"] for each in board["systems"]],
        "intervals": [[pair["difference"][end] for end in ("low", "high")] for pair in board["pairs"]],
        "corrected p": [pair["p"] for pair in board["pairs"]],
    }
    theirs = [
        [means[each["name"]].mean() for each in board["systems"]],
        [list(test.confidence_interval()) for test in tests],
        multipletests([test.pvalue for test in tests], method="holm")[1],
    ]
    for (name, found), wanted in zip(ours.items(), theirs, strict=True):
        print(f"  {name}: the largest difference is {np.abs(np.subtract(found, wanted)).max():.1e}")


def check_ppi(replies: int, labelled: int) -> None:
    """One reply a dialogue, since ppi-python knows no dialogues. It takes the labelled part apart."""
    random = np.random.default_rng(2023)
    for name, judge in JUDGES.items():
        rows = []
        for _ in range(DRAWS):
            quality = random.normal(size=replies)
            people, said = JUDGES["good"](quality, random), judge(quality, random)
            at = np.arange(replies)
            found = powered_mean(np.where(at < labelled, people, np.nan), said, at)
            value, low, high = np.array([*found.estimate(WEIGHTS["X"], WEIGHTS["O"]).values()])
            given = people[:labelled], said[:labelled], said[labelled:]
            same = ppi_mean_pointestimate(*given, lam=found.slope * (1 - labelled / replies))[0]
            width = np.ptp(ppi_mean_ci(*given, alpha=0.05))
            tuned = ppi_mean_pointestimate(*given)[0]
            rows.append((abs(value - same), abs(value - tuned) / width, (high - low) / width))
        at_same_weight, apart, widths = np.array(rows).T
        print(
            f"{labelled} of {replies}, {name}: {at_same_weight.max():.1e} apart at the same weight; "
            f"each tuned, {apart.mean():.1%} of its interval apart, and {widths.mean():.3f} times as wide"
        )


if __name__ == "__main__":
    data = Path(sys.argv[1])
    with site.installation(postgres=False) as home:
        for slug, source in (("ref", "dbdc2/DBDC2_ref.zip"), ("usr", "systems-en/votes.jsonl")):
            run("import", slug, data / source)
            subprocess.run([*MARUBATSU, "export", slug, "--output", home / "records.jsonl"], check=True)
            check_tests(run("systems", slug), dialogue_means(home / "records.jsonl"))
    check_ppi(1000, 100)
    check_ppi(2000, 500)

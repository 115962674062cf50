"""Load our exports into real doccano and Label Studio servers, and import what those export again.

    python -m benchmarks.peers DATA --doccano VENV --label-studio VENV

Each VENV is a virtual environment with that tool. The servers listen on the loopback address alone.
"""

import argparse
import json
import os
import secrets
import subprocess
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import requests

from annotation.core import Json
from benchmarks.servers import LOOPBACK, free_port

CONFIG = """<View>
  <Text name="text" value="$text"/>
  <Labels name="label" toName="text"><Label value="city"/></Labels>
  <Choices name="intent" toName="text"><Choice value="AskRoute"/></Choices>
</View>"""

Spans = list[tuple[str, list[tuple[str, str]]]]
"""Each text, with the words and label of each span."""


def _city(start: int, end: int, label: str = "city") -> Json:
    return {"slots": [{"start": start, "end": end, "label": label}]}


AWKWARD: list[Json] = [
    {"text": "🍣𠮷野家で渋谷", "intent": "道を聞く", **_city(5, 7, "地名")},
    {"text": "明日\r\n京都へ", "intent": "go", **_city(4, 6)},
    {"text": " ｶﾞｽﾄ\u3000 新宿店 ", "intent": "go to", **_city(7, 9, "to city")},
    {"text": "東京大阪間", "slots": [*_city(0, 2)["slots"], *_city(2, 4)["slots"]]},
    {"text": '<img src=x> "=1+1"\u2028\\n', "intent": "=1+1", "slots": []},
    {"text": "0123", "intent": "08", **_city(0, 4, "1e3"), "group": "g1", "overlap": 5},
    {"text": "null", "intent": "None"},
    {"text": "まだ誰も見ていない", "meta": {"出典": "窓口", "n": [1, None], "text": "別の文"}},
    {"text": "まだ誰も見ていない", "meta": {"n": 1.5}},
    {
        "text": "札幌の宿",
        "annotations": [{"annotator": name, "intent": "stay", **_city(0, 2)} for name in "甲乙丙"],
    },
    {"text": "那覇の宿", "annotations": [{"annotator": name, "intent": name} for name in "甲乙"]},
]


@contextmanager
def running(commands: list[list[object]], port: int, folder: Path, env: Mapping[str, str]) -> Iterator[None]:
    with ExitStack() as stack:
        log = stack.enter_context((Path(env["HOME"]) / "server.log").open("a"))
        for command in commands:
            process = subprocess.Popen(list(map(str, command)), cwd=folder, env=env, stdout=log, stderr=log)
            stack.enter_context(process)
            stack.callback(process.terminate)
        until(lambda: session().get(f"http://{LOOPBACK}:{port}/", allow_redirects=False) is not None)
        yield


def session() -> requests.Session:
    made = requests.Session()
    made.trust_env = False
    return made


def until(is_done: Callable[[], object]) -> None:
    for _ in range(600):
        with suppress(requests.ConnectionError):
            if is_done():
                return
        time.sleep(1)
    raise SystemExit("The server did not finish in ten minutes.")


def checked(response: requests.Response, **_: object) -> None:
    if not response.ok:
        raise SystemExit(f"{response.url}: {response.status_code} {response.text[:1000]}")


def through_doccano(venv: Path, home: Path, ours: Path, theirs: Path) -> Spans:
    backend, port, password = next(venv.glob("lib/*/site-packages/backend")), free_port(), secrets.token_hex()
    env = {"HOME": str(home), "STANDALONE": "True", "DEBUG": "False", "SECRET_KEY": password}
    env |= {"DJANGO_SETTINGS_MODULE": "config.settings.production", "MEDIA_ROOT": str(home / "media")}
    env |= {"DATABASE_URL": f"sqlite:///{home}/doccano.db"}
    admin = ["create_admin", "--noinput", "--username=a", f"--password={password}", "--email=a@example.com"]
    for command in (["migrate"], ["create_roles"], admin):
        manage = [str(venv / "bin/python"), "manage.py", *command]
        subprocess.run(manage, cwd=backend, env=env, check=True, stdout=subprocess.DEVNULL)
    web = [venv / "bin/gunicorn", "--timeout=600", f"--bind={LOOPBACK}:{port}", "config.wsgi"]
    worker = [venv / "bin/celery", "--app=config", "worker", "--pool=solo"]
    with running([web, worker], port, backend, env):
        api, base = session(), f"http://{LOOPBACK}:{port}/v1"
        api.hooks["response"].append(checked)
        api.post(f"{base}/auth/login/", json={"username": "a", "password": password})
        api.headers["X-CSRFToken"] = api.cookies["csrftoken"]

        def finished(started: requests.Response) -> str:
            status = f"{base}/tasks/status/{started.json()['task_id']}"
            until(lambda: api.get(status).json()["ready"])
            state = api.get(status).json()
            if state["error"] or (isinstance(state["result"], dict) and state["result"]["error"]):
                raise SystemExit(f"doccano refused: {state}")
            return str(started.json()["task_id"])

        task = "IntentDetectionAndSlotFilling"
        about = {"name": "p", "description": "p", "project_type": task, "resourcetype": f"{task}Project"}
        project = f"{base}/projects/{api.post(f'{base}/projects', json=about).json()['id']}"
        upload = api.post(f"{base}/fp/process/", files={"filepond": (ours.name, ours.read_bytes())}).text
        finished(api.post(f"{project}/upload", json={"format": "JSONL", "task": task, "uploadIds": [upload]}))
        export = finished(api.post(f"{project}/download", json={"format": "JSONL"}))
        theirs.write_bytes(api.get(f"{project}/download", params={"taskId": export}).content)
        names = {each["id"]: each["text"] for each in api.get(f"{project}/span-types").json()}

        def shown(example: Json) -> list[tuple[str, str]]:
            units = example["text"].encode("utf-16-le")  # as its screen counts
            return [
                (
                    units[2 * each["start_offset"] : 2 * each["end_offset"]].decode("utf-16-le"),
                    names[each["label"]],
                )
                for each in api.get(f"{project}/examples/{example['id']}/spans").json()
            ]

        examples = api.get(f"{project}/examples", params={"limit": 10**6}).json()["results"]
        return [(each["text"], shown(each)) for each in examples]


def through_label_studio(venv: Path, home: Path, ours: Path, theirs: Path) -> Spans:
    folder, port, password = (
        next(venv.glob("lib/*/site-packages/label_studio")),
        free_port(),
        secrets.token_hex(),
    )
    # By default it reports to its makers, and asks for its newest version.
    env = {"SENTRY_DSN": "", "FRONTEND_SENTRY_DSN": "", "COLLECT_ANALYTICS": "0", "LATEST_VERSION_CHECK": "0"}
    env |= {"HOME": str(home), "BASE_DATA_DIR": str(home), "DEBUG": "0"}
    manage = [str(venv / "bin/python"), "manage.py"]
    subprocess.run([*manage, "migrate"], cwd=folder, env=env, check=True, stdout=subprocess.DEVNULL)
    with running([[*manage, "runserver", "--noreload", f"{LOOPBACK}:{port}"]], port, folder, env):
        api, base = session(), f"http://{LOOPBACK}:{port}"
        api.hooks["response"].append(checked)
        api.get(f"{base}/user/signup/")
        user = {"email": "a@example.com", "password": password, "how_find_us": "Other", "elaborate": "-"}
        api.post(f"{base}/user/signup/", data=user | {"csrfmiddlewaretoken": api.cookies["csrftoken"]})
        api.headers["X-CSRFToken"] = api.cookies["csrftoken"]
        made = api.post(f"{base}/api/projects/", json={"title": "peer", "label_config": CONFIG})
        project = f"{base}/api/projects/{made.json()['id']}"
        api.post(f"{project}/import", files={ours.name: ours.read_bytes()})
        tasks = api.get(f"{project}/export", params={"exportType": "JSON", "download_all_tasks": "true"})
        theirs.write_bytes(tasks.content)

    def shown(task: Json) -> list[tuple[str, str]]:
        values = [each["value"] for answer in task["annotations"][:1] for each in answer["result"]]
        text = task["data"]["text"]
        return [(text[each["start"] : each["end"]], each["labels"][0]) for each in values if "labels" in each]

    return [(task["data"]["text"], shown(task)) for task in tasks.json()]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--doccano", type=Path)
    parser.add_argument("--label-studio", type=Path)
    parser.add_argument("--items", type=int, default=2033, help="how many of massive-ja's dev split")
    options = parser.parse_args()
    with (options.data / "massive-ja/dev.jsonl").open() as lines:
        records = [*({"id": f"x{at}", **each} for at, each in enumerate(AWKWARD)), *map(json.loads, lines)]
    with TemporaryDirectory() as folder:
        home = Path(folder)

        def marubatsu(*arguments: object) -> str:
            env = os.environ | {"MARUBATSU_HOME": str(home / "ours"), "DATABASE_URL": ""}
            command = ["marubatsu", *map(str, arguments)]
            return subprocess.run(command, env=env, check=True, stdout=subprocess.PIPE, text=True).stdout

        def exported(project: str) -> dict[str, Json]:
            return {
                each["id"]: each for each in map(json.loads, marubatsu("export", project).split("\n")[:-1])
            }

        (home / "a.jsonl").write_text("\n".join(map(json.dumps, records[: len(AWKWARD) + options.items])))
        marubatsu("import", "p", home / "a.jsonl")
        went = exported("p")
        for name, venv, through, suffix in (
            ("doccano", options.doccano, through_doccano, "jsonl"),
            ("label-studio", options.label_studio, through_label_studio, "json"),
        ):
            if venv:
                marubatsu("export", "p", "--format", name, "--output", ours := home / f"{name}.{suffix}")
                shown = through(venv.absolute(), home, ours, theirs := home / f"from-{name}")
                marubatsu("import", name, theirs)
                print(json.dumps({"peer": name, **compared(went, shown, exported(name))}, ensure_ascii=False))


def compared(went: dict[str, Json], shown: Spans, came: dict[str, Json]) -> Json:
    def spans(record: Json) -> list[tuple[str, str]]:
        return sorted(
            (record["text"][each["start"] : each["end"]], each["label"]) for each in record.get("slots", ())
        )

    there = [(text, sorted(own)) for text, own in shown]
    differing = {
        key: {name: came.get(key, {}).get(name) for name in names}
        for key, record in went.items()
        if (
            names := [
                name for name in record | came.get(key, {}) if record.get(name) != came.get(key, {}).get(name)
            ]
        )
    }
    return {
        "sent": len(went),
        "loaded": len(shown),
        "shown_otherwise": [key for key, each in went.items() if (each["text"], spans(each)) not in there][
            :20
        ],
        "back_unchanged": len(went) - len(differing),
        "back_otherwise": dict(list(differing.items())[:20]),
    }


if __name__ == "__main__":
    main()

"""Real child processes, whose torch is made to see a GPU that does not work."""

import json
import os
import subprocess
import sys
import warnings
from pathlib import Path

import pytest
import torch
from django.core.files.storage import default_storage

from annotation.core.problems import Problem
from annotation.ml.devices import CPU, _try_out, best_device, gpu_faults
from annotation.ml.events import GpuUnusable
from annotation.ml.resident import Resident
from annotation.training.models import Run
from tests.samples import labelled_utterances, with_splits

BROKEN_GPU = """
import os, sys
if "annotation.ml.child" in sys.orig_argv and os.environ.get("CUDA_VISIBLE_DEVICES") != "":
    import torch
    from annotation.ml import actions, devices

    def fail(*_):
        raise RuntimeError("CUDA error: no kernel image is available\\nFor debugging…")

    def crash(*_):
        print("Could not load libcudnn", file=sys.stderr, flush=True)
        os._exit(134)

    torch.cuda.is_available, torch.cuda.get_device_name = lambda: True, lambda device: "Old"
    {}
"""


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ("devices._try_out = fail", "CUDA error: no kernel image is available"),
        ("devices._try_out = crash", "Could not load libcudnn"),
        ("devices._try_out, actions.train = id, fail", "CUDA error: no kernel image is available"),
    ],
)
def test_the_training_ends_well_on_the_cpu_and_says_why(
    fault, cause, load, command, browser_of, transactional_db, settings, tmp_path, monkeypatch
):
    (tmp_path / "sitecustomize.py").write_text(BROKEN_GPU.format(fault))
    monkeypatch.setenv("PYTHONPATH", os.pathsep.join(map(str, [tmp_path, settings.PACKAGE.parent])))
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)
    project = load(with_splits(labelled_utterances(32)))
    reply = json.loads(command("train", "p", "--model", "attention-rnn", "--set", "epochs=1", "--json"))
    assert (reply["device"], reply["gpu_fault"], bool(reply["metrics"])) == ("cpu", cause, True)
    assert f"cannot be used: {cause}" in browser_of(project).get(f"/p/p/runs/{reply['run']}/").text

    # The predictor never asks for the GPU.
    run = Run.objects.get()
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "_lazy_init", lambda: 1 / 0)
    model = Resident(run.spec.trainer, Path(default_storage.path(f"{run.folder}/model")))
    assert model.predict([{"id": "a", **project.kind.inference.model_input({"text": "札幌の天気"})}])[0][
        "intent"
    ]


def test_a_driver_that_is_too_old_is_named_and_no_gpu_is_no_fault(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: warnings.warn("driver too old", stacklevel=1))
    with pytest.raises(GpuUnusable, match="driver too old"):
        best_device()
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    assert best_device() == CPU


def test_the_trial_step_is_one_that_a_sound_device_passes():
    _try_out(CPU)
    with pytest.raises((RuntimeError, AssertionError)):
        _try_out(torch.device("cuda:99"))


@pytest.mark.parametrize(
    ("device", "message", "raised"),
    [
        ("cuda", "CUDA out of memory", Problem),
        ("cuda", "sizes differ", RuntimeError),
        ("cpu", "CUDA", RuntimeError),
    ],
)
def test_too_large_a_model_and_other_faults_are_not_put_down_to_the_gpu(device, message, raised):
    with pytest.raises(raised), gpu_faults(torch.device(device)):
        raise RuntimeError(message)


def test_torch_builds_no_kernel_and_so_needs_no_compiler():
    ask = "import annotation.ml.actions, torch; print(torch._native.common_utils.check_native_jit_disabled())"
    environment = {name: value for name, value in os.environ.items() if name != "TORCH_DISABLE_NATIVE_JIT"}
    assert subprocess.check_output([sys.executable, "-c", ask], env=environment, text=True) == "True\n"

"""Training in several processes, which talk over the loopback interface."""

import socket
import subprocess
import sys
from pathlib import Path

import pytest
import torch

from inkstyle.training.loop import logged_figures
from inkstyle.training.weight_files import load_checkpoint

SCRIPT = str(Path(__file__).with_name("two_processes.py"))


@pytest.fixture(autouse=True)
def loopback(monkeypatch):
    monkeypatch.setenv("GLOO_SOCKET_IFNAME", socket.if_indextoname(1))


def test_two_processes_give_the_loss_and_gradients_of_one(toy_recipe):
    subprocess.run([sys.executable, SCRIPT, "2"], check=True, timeout=300)
    subprocess.run([sys.executable, SCRIPT, "1"], check=True, timeout=300)
    alone = torch.load("1-0.pt")
    assert alone["kl"] > 1e-3  # so the scores are not uniform, and their statistics matter
    for rank in (0, 1):
        shared = torch.load(f"2-{rank}.pt")
        for name, value in alone.items():
            torch.testing.assert_close(shared[name], value, rtol=1e-7, atol=1e-9)
    assert len(logged_figures(Path("run-2/last.ckpt"))) == 1


def test_the_command_starts_its_own_processes(toy_recipe):
    recipe = Path("toy.toml")
    recipe.write_text(recipe.read_text().replace("[classify]", "[classify]\nprocesses = 2"))
    command = [str(Path(sys.executable).with_name("inkstyle")), "train", "classify", "toy.toml"]
    said = subprocess.run(command, check=True, timeout=300, capture_output=True, text=True).stderr
    assert said.count("step 3/3") == 1
    assert load_checkpoint(toy_recipe.checkpoint("classify"))["global_step"] == 3

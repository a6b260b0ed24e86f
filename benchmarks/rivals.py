"""Times a trial in infodim and in two PyTorch scripts, on one core, by the processor's time.

The eager one is what a user would first write. The compiled one is the best that we could: it builds no tensor of
pairs, has the head's gradient in closed form, runs under torch.compile with a fused Adam, and trains models together.

With PyTorch installed and infodim on PATH: python benchmarks/rivals.py [13 43 133 F]
"""

import itertools
import math
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import torch
from torch import Tensor
from torch.nn.functional import leaky_relu, softplus

BATCH, STEPS, TRAIN, ROWS, EPOCHS, FRESH_STEPS, SWEEP = 128, 70, 9000, 10_000, 100, 20_000, 8
SLOPE = 0.01

Layers = list[tuple[Tensor, Tensor]]
Critics = tuple[Layers, Layers, Layers]
Objective = Callable[[Critics, Tensor, Tensor], Tensor]


def layers(models: int, *widths: int) -> Layers:
    """Weights and biases, with a first axis for the models."""
    return [
        ((torch.randn(models, a, b) / math.sqrt(a)).requires_grad_(), torch.zeros(models, 1, b, requires_grad=True))
        for a, b in itertools.pairwise(widths)
    ]


def apply(network: Layers, rows: Tensor) -> Tensor:
    for place, (weights, bias) in enumerate(network):
        rows = leaky_relu(rows) if place else rows
        if len(weights) == 1:  # A plain product is quicker than a batch of one.
            rows = torch.addmm(bias.squeeze(0), rows.squeeze(0), weights.squeeze(0)).unsqueeze(0)
        else:
            rows = torch.baddbmm(bias, rows.expand(len(weights), -1, -1), weights)
    return rows


def information(scores: Tensor) -> Tensor:
    normalisers = (scores.logsumexp(1) + scores.logsumexp(2)) / 2
    return (scores.diagonal(dim1=1, dim2=2) - normalisers).mean(1) + math.log(scores.shape[1])


def plain_information(critics: Critics, x: Tensor, y: Tensor) -> Tensor:
    gx, gy, head = critics
    pairs = torch.cat(torch.broadcast_tensors(apply(gx, x)[:, :, None], apply(gy, y)[:, None]), 3)
    return information(apply(head, pairs.flatten(1, 2)).view(pairs.shape[:3]))


def head_parts(critics: Critics, x: Tensor, y: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """The score of rows i and j is w · lrelu(a_i + b_j)."""
    gx, gy, ((hidden, bias), (output, _)) = critics
    of_x, of_y = hidden.chunk(2, dim=1)
    return torch.baddbmm(bias, apply(gx, x), of_x), apply(gy, y) @ of_y, output.mT


def scores_of(a: Tensor, b: Tensor, w: Tensor) -> Tensor:
    bent = ((a[:, :, None] + b[:, None]).abs() * w[:, None]).sum(3)
    return (1 - SLOPE) / 2 * bent + (1 + SLOPE) / 2 * (a @ w.mT + w @ b.mT)


def split_information(critics: Critics, x: Tensor, y: Tensor) -> Tensor:
    return information(scores_of(*head_parts(critics, x, y)))


def with_its_gradient(critics: Critics, x: Tensor, y: Tensor) -> Tensor:
    """Not the information, but a number with the same gradient, for which autograd never meets a pair."""
    a, b, w = head_parts(critics, x, y)
    with torch.no_grad():
        scores = scores_of(a, b, w)
        pull = (torch.eye(BATCH) - (scores.softmax(1) + scores.softmax(2)) / 2)[..., None] / BATCH
        by_row = torch.where(a[:, :, None] > -b[:, None], pull, SLOPE * pull).sum(2)
        by_column = torch.where(b[:, :, None] > -a[:, None], pull.transpose(1, 2), SLOPE * pull.transpose(1, 2)).sum(2)
    return ((a * by_row + b * by_column) * w).sum((1, 2))


def check_gradient() -> None:
    critics = layers(2, 9, 8, 64), layers(2, 7, 8, 64), layers(2, 128, 64, 1)
    x, y = torch.randn(2, BATCH, 9), torch.randn(2, BATCH, 7)
    weights = [pair[0] for network in critics for pair in network]
    found = [torch.autograd.grad(f(critics, x, y).sum(), weights) for f in (plain_information, with_its_gradient)]
    torch.testing.assert_close(*found, atol=1e-4, rtol=1e-2)


def least_seconds(work: Callable[[], object], times: int) -> float:
    """After a first call, which may compile."""
    seconds = []
    for _ in range(times + 1):
        start = time.process_time()
        work()
        seconds.append(time.process_time() - start)
    return min(seconds[1:])


def torch_seconds(workload: str, compiled: bool, models: int = 1) -> float:
    size = 0 if workload == "F" else int(workload)
    widths = (size * (size + 1) // 2, size * (size - 1) // 2) if size else (500, 500)
    critics = (
        layers(models, widths[0], 128, 128, 64),
        layers(models, widths[1], 128, 128, 64),
        layers(models, 128, 64, 1),
    )
    weights = [part for network in critics for pair in network for part in pair]
    adam = torch.optim.Adam(weights, lr=5e-4, fused=compiled)
    torch.compiler.reset()
    gain: Objective = torch.compile(with_its_gradient, dynamic=False) if compiled else plain_information
    evaluate: Objective = torch.compile(split_information, dynamic=False) if compiled else plain_information

    def step(x: Tensor, y: Tensor) -> None:
        adam.zero_grad()
        (-gain(critics, x, y).sum()).backward()
        adam.step()

    if not size:
        teachers = [(torch.randn(4, 1024), torch.randn(1024, 500) / 32) for _ in widths]

        def fresh_steps() -> None:
            for _ in range(10):
                z, noise = torch.randn(2, 1, BATCH, 4)
                latents = z, (z + noise) / math.sqrt(2)
                step(*(softplus(u @ first) @ second for u, (first, second) in zip(latents, teachers, strict=True)))

        return FRESH_STEPS / 10 * least_seconds(fresh_steps, 5) / models

    x, y = (torch.randn(ROWS, width).sign() for width in widths)

    def steps() -> None:
        for rows in torch.randperm(TRAIN)[: 5 * models * BATCH].view(5, -1):
            step(*(view.index_select(0, rows).view(models, BATCH, -1) for view in (x, y)))

    def held_out() -> object:
        with torch.no_grad():
            return evaluate(critics, x[None, TRAIN:], y[None, TRAIN:]), [part.clone() for part in weights]

    return EPOCHS * (STEPS / 5 * least_seconds(steps, 8) + least_seconds(held_out, 2)) / models


def run_seconds(text: str) -> float:
    def spent() -> float:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "trial.yaml").write_text(text)
        before = spent()
        words = ["infodim", "run", "trial.yaml", "--device", "cpu", "--threads", "1"]
        subprocess.run(words, cwd=folder, check=True, capture_output=True)
        return spent() - before


def own_seconds(workload: str) -> float:
    """From whole commands of two lengths, so that the sampling cancels."""
    if workload == "F":
        sweep = "{source: gaussian, N: infinite}\nestimator: {kz: {from: 8, to: 64, step: 8}}"
        short, long = (run_seconds(f"data: {sweep}\ntraining: {{steps: {steps}}}") for steps in (100, 600))
        return (long - short) / 500 * FRESH_STEPS / SWEEP
    more = max(600 // int(workload), 10)
    data = f"data: {{source: ising, L: {workload}, T: 2.3}}"
    short, long = (run_seconds(f"{data}\ntraining: {{epochs: {epochs}, patience: 0}}") for epochs in (2, 2 + more))
    return (long - short) / more * EPOCHS


def main() -> None:
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    check_gradient()
    print("workload  infodim   eager  compiled, alone and together  faster than eager, and than compiled")
    for workload in sys.argv[1:] or ["13", "43", "133", "F"]:
        own, eager = own_seconds(workload), torch_seconds(workload, False)
        alone, together = (torch_seconds(workload, True, models) for models in (1, SWEEP))
        ratios = f"{eager / own:18.1f} {min(alone, together) / own:18.1f}"
        print(f"{workload:>8} {own:8.1f} {eager:7.0f} {alone:16.1f} {together:12.1f} {ratios}", flush=True)


if __name__ == "__main__":
    main()

"""Train the denoiser's network on what examples.py made: train.py FOLDER STEPS WEIGHTS.bin

The file's name, `draft.bin` or `fine.bin`, says which network it is. If there are weights already, it goes on from
those, in smaller steps.
"""

import sys
from pathlib import Path

import network
import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

BATCH, CROP = 6, 64
# By their places among an example's films: counts of samples that are alike, from two seeds.
PAIRS = {"draft": [(0, 4), (1, 4), (1, 4), (1, 5), (1, 5)], "fine": [(2, 5), (2, 6), (2, 6), (2, 6), (2, 6), (3, 6)]}
COLORS = (0, 4, 12)
# Without instructions for it, bfloat16 is several times as slow as float32.
BFLOAT16 = any(torch.cpu.get_capabilities().get(name) for name in ("avx512_bf16", "amx_bf16", "bf16"))


def on_screen(light: Tensor) -> Tensor:
    """About what tone mapping and the sRGB curve make of it."""
    light = light.clamp(0, 1000) + 0.004
    return (light / (1 + light**4) ** 0.25) ** 0.45


def varied(films: Tensor, random: np.random.Generator) -> Tensor:
    """A crop of some films of one scene, turned, with their colours swapped and their light scaled."""
    top, left = random.integers(0, films.shape[-1] - CROP + 1, 2)
    films = films[..., top : top + CROP, left : left + CROP].flip([axis for axis in (2, 3) if random.random() < 0.5])
    order, colors = np.arange(19), random.permutation(3)
    for first in COLORS:
        order[first : first + 3] = first + colors
    order[9:12] = 9 + random.permutation(3)
    gain, scale = 2 ** random.normal(0, 0.6), np.ones(19, np.float32)
    scale[[0, 1, 2, 4, 5, 6, 16]], scale[15], scale[9:12] = gain, gain * gain, random.choice([-1, 1], 3)
    films = films[:, order] * torch.from_numpy(scale)[:, None, None]
    return films.transpose(2, 3) if random.random() < 0.5 else films


def smoothness(picture: Tensor) -> Tensor:
    """Near 1 where it changes by only a few 8-bit steps over five pixels, once its own noise is blurred away."""
    blurred = functional.avg_pool2d(network.padded(network.mean(picture)), 3, 1)
    contrast = sum(functional.max_pool2d(own, 5, 1, 2) for own in (blurred, -blurred))
    return 1 / (1 + (contrast / 0.025) ** 4)


def loss(logits: list[Tensor], films: Tensor, wanted: Tensor, page: Tensor) -> Tensor:
    """Films come in pairs, of one scene with two seeds."""
    picture = on_screen(network.denoised(films, logits, page))
    error = picture - on_screen(wanted)
    # Blotches and a shift in brightness are small errors that the eye sees well, and so is what changes with the seed.
    terms = (error.square(), functional.avg_pool2d(error, 8).square())
    own = sum(term.mean((1, 2, 3)) for term in terms)
    shimmer = (picture[::2] - picture[1::2]).square() * 3.3 * smoothness(on_screen(wanted[::2]))
    # The root lets easy pictures count beside hard ones.
    return (
        (own + shimmer.mean((1, 2, 3)).repeat_interleave(2) + 1e-6).sqrt() + 0.15 * error.abs().mean((1, 2, 3))
    ).mean()


def train(folder: Path, steps: int, weights: Path) -> None:
    examples = [dict(np.load(path)) for path in sorted(folder.glob("*.npz"))]
    random = np.random.default_rng(0)
    torch.manual_seed(0)
    torch.set_flush_denormal(True)
    net = network.Network(network.WIDTHS[weights.stem]).to(memory_format=torch.channels_last)
    if weights.exists():
        net.load(weights)
    optimizer = torch.optim.AdamW(net.parameters(), weight_decay=0.02, betas=(0.9, 0.98), fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimizer, 1e-3 if weights.exists() else 4e-3, steps, pct_start=0.05, cycle_momentum=False
    )
    pairs, total = PAIRS[weights.stem], 0.0
    for step in range(steps):
        chosen = [
            (examples[random.integers(len(examples))], pairs[random.integers(len(pairs))]) for _ in range(BATCH // 2)
        ]
        triples = [varied(torch.from_numpy(own["films"][[*pair, -1]]), random) for own, pair in chosen]
        films, wanted = (torch.cat([own[part] for own in triples]) for part in ([0, 1], [2, 2]))
        samples = torch.tensor([float(own["samples"][film]) for own, pair in chosen for film in pair]).view(-1, 1, 1, 1)
        page = torch.tensor([float(own["transparent"]) for own, pair in chosen for _ in pair]).view(-1, 1, 1, 1)
        features = network.features(films, samples, page).contiguous(memory_format=torch.channels_last)
        with torch.autocast("cpu", torch.bfloat16, enabled=BFLOAT16):
            logits = net(features)
        own = loss([level.float().contiguous() for level in logits], films, network.shown(wanted, page), page)
        optimizer.zero_grad()
        own.backward()
        if torch.nn.utils.clip_grad_norm_(net.parameters(), 0.1).isfinite():
            optimizer.step()
        schedule.step()
        total += own.item()
        if step % 500 == 499:
            print(step + 1, total / 500, flush=True)
            total = 0.0
    net.save(weights)


if __name__ == "__main__":
    train(Path(sys.argv[1]), int(sys.argv[2]), Path(sys.argv[3]))

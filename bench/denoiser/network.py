"""The denoiser as `crates/film/src/denoise` runs it, in a form that can be trained. Films are (N, 19, H, W)."""

from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

FEATURES = 16
# The channels of each level, from the finest.
WIDTHS = (16, 24, 32, 32, 32)
# Of a level: 9 weights for its own pixels, 4 for the coarser level's, and 1 for its pixel's part in that.
WEIGHTS = 14
# The finest also has 9 for a first pass, and how far the albedo is trusted.
FINEST_WEIGHTS = WEIGHTS + 10


def mean(color: Tensor) -> Tensor:
    return color.mean(1, keepdim=True)


def squeeze(light: Tensor) -> Tensor:
    light = light.clamp(min=0)
    return (light / (1 + light / 4)).sqrt()


def parts(film: Tensor) -> Tensor:
    """What is filtered: the foreground, the albedo, the backdrop, its share, and the shadow."""
    return torch.cat([film[:, :3] - film[:, 4:7], film[:, 12:15], film[:, 4:9]], 1)


def picture(foreground: Tensor, backdrop: Tensor, clear: Tensor, depth: Tensor, page: Tensor) -> Tensor:
    """`page` is 1 where the backdrop is transparent, which then counts as white."""
    return foreground + (backdrop + clear * page) * (1 - depth)


def shown(film: Tensor, page: Tensor) -> Tensor:
    foreground, _, backdrop, clear, shadow = parts(film).split([3, 3, 3, 1, 1], 1)
    return picture(foreground, backdrop, clear, (shadow / clear.clamp(min=1e-6)).clamp(-1, 1), page)


def features(film: Tensor, samples: Tensor, page: Tensor) -> Tensor:
    foreground, albedo, _, clear, shadow = parts(film).split([3, 3, 3, 1, 1], 1)
    color, ratio = shown(film, page), mean(foreground) / mean(albedo).clamp(min=1e-6)
    variance = film[:, 15:16] - 2 * ratio * film[:, 16:17] + ratio * ratio * film[:, 17:18]
    brightness, spread = mean(color).clamp(0, 1e6), samples.clamp(max=128).rsqrt().expand_as(clear)
    return torch.cat(
        [
            squeeze(color),
            (1 + 8 * brightness).log2() / 4,
            squeeze(ratio) / 2,
            squeeze(4 * variance / (samples * (brightness + 0.05))),
            (shadow / clear.clamp(min=1e-6)).clamp(-1, 1),
            clear.clamp(0, 2),
            film[:, 18:19].clamp(0, 1),
            2 * spread,
            film[:, 9:12],
            albedo.clamp(0, 2).sqrt(),
        ],
        1,
    )


def padded(planes: Tensor) -> Tensor:
    return functional.pad(planes, (1, 1, 1, 1), mode="replicate")


def doubled(planes: Tensor) -> Tensor:
    return functional.interpolate(planes, scale_factor=2.0)


def around(planes: Tensor) -> list[Tensor]:
    wide, (height, width) = padded(planes), planes.shape[2:]
    return [wide[:, :, y : y + height, x : x + width] for y in range(3) for x in range(3)]


def between(coarse: Tensor) -> list[Tensor]:
    """For each finer pixel, the four around it."""
    wide, (height, width) = padded(doubled(coarse)), coarse.shape[2:]
    return [wide[:, :, y : y + 2 * height, x : x + 2 * width] for y in (0, 2) for x in (0, 2)]


def mixed(taps: list[Tensor], logits: Tensor) -> Tensor:
    weights = logits.softmax(1)
    return sum((weights[:, index : index + 1] * tap for index, tap in enumerate(taps[1:], 1)), weights[:, :1] * taps[0])


def filtered(planes: Tensor, logits: list[Tensor]) -> Tensor:
    own, *coarser = logits
    if not coarser:
        return mixed(around(planes), own[:, :9])
    part = own[:, 13:14].sigmoid() + 1e-6
    halved = functional.avg_pool2d(planes * part, 2) / functional.avg_pool2d(part, 2)
    return mixed(around(planes) + between(filtered(halved, coarser)), own[:, :13])


def denoised(film: Tensor, logits: list[Tensor], page: Tensor) -> Tensor:
    noisy, is_soft = parts(film), film[:, 18:19] > 0
    clean = filtered(mixed(around(noisy), logits[0][:, WEIGHTS:-1]), logits)
    foreground, albedo, backdrop, clear, shadow = clean.split([3, 3, 3, 1, 1], 1)
    by_cover = torch.where(is_soft, 1, (1 - film[:, 7:8]) / (1 - clear).clamp(min=1e-4))
    scale = torch.lerp(by_cover, noisy[:, 3:6] / albedo.clamp(min=1e-4), logits[0][:, -1:].sigmoid())
    depth = (shadow / clear.clamp(min=1e-4)).clamp(-1, 1)
    behind = torch.where(is_soft, clean[:, 6:10], noisy[:, 6:10])
    return picture(foreground * scale, behind[:, :3], behind[:, 3:], depth, page)


class Network(nn.Module):  # type: ignore[misc]
    """A U-Net that gives the filter's weights. Its layers are listed in the order that they are stored."""

    def __init__(self) -> None:
        super().__init__()
        finer = zip((FEATURES, *WIDTHS), WIDTHS, strict=False)
        self.downs = nn.ModuleList(nn.Conv2d(before, width, 3, padding=1) for before, width in finer)
        self.acrosses = nn.ModuleList(nn.Conv2d(width, width, 3, padding=1) for width in WIDTHS[1:])
        self.narrowings = nn.ModuleList(
            nn.Conv2d(below, width, 1) for width, below in zip(WIDTHS, WIDTHS[1:], strict=False)
        )
        self.ups = nn.ModuleList(nn.Conv2d(width, width, 3, padding=1) for width in WIDTHS[:-1])
        self.heads = nn.ModuleList(
            nn.Conv2d(width, 16 if level else FINEST_WEIGHTS, 1) for level, width in enumerate(WIDTHS)
        )
        for layer in [*self.downs, *self.acrosses, *self.ups]:
            nn.init.kaiming_normal_(layer.weight)
            nn.init.zeros_(layer.bias)

    def forward(self, planes: Tensor) -> list[Tensor]:
        levels = [self.downs[0](planes).relu()]
        for down, across in zip(self.downs[1:], self.acrosses, strict=True):
            levels.append(across(down(functional.avg_pool2d(levels[-1], 2)).relu()).relu())
        for level in reversed(range(len(WIDTHS) - 1)):
            levels[level] = self.ups[level](levels[level] + doubled(self.narrowings[level](levels[level + 1]))).relu()
        return [head(own) for head, own in zip(self.heads, levels, strict=True)]

    def stored(self) -> list[Tensor]:
        """Views in the order of a file: each layer's biases, and then its weights by row, column, input and output."""
        layers = [layer for layer in self.modules() if isinstance(layer, nn.Conv2d)]
        return [own.detach() for layer in layers for own in (layer.bias, layer.weight.permute(2, 3, 1, 0))]

    def save(self, path: Path) -> None:
        path.write_bytes(torch.cat([own.flatten() for own in self.stored()]).numpy().astype("<f2").tobytes())

    def load(self, path: Path) -> None:
        views, values = self.stored(), torch.from_numpy(np.fromfile(path, "<f2"))
        for view, own in zip(views, values.split([view.numel() for view in views]), strict=True):
            view.copy_(own.view(view.shape))

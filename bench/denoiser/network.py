"""The denoiser as `crates/film/src/denoise` runs it, in a form that can be trained. Films are (N, 19, H, W)."""

from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

FEATURES = 16
# The channels of each level, from the finest: of the network for drafts, and of the one for better pictures.
WIDTHS = {"draft": (16, 24, 32, 32, 32), "fine": (32, 32, 40, 40, 40)}
# Of a level: 9 weights for its own pixels, 4 for the coarser level's, and 1 for its pixel's part in that.
WEIGHTS = 14
# The finest also has 9 for a first pass, how far the guides are trusted, and 8 for the neighbours' say in those.
TRUST = WEIGHTS + 9
FINEST_WEIGHTS = TRUST + 9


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


def halved(planes: Tensor) -> Tensor:
    return functional.avg_pool2d(planes, 2)


def doubled(planes: Tensor) -> Tensor:
    return functional.interpolate(planes, scale_factor=2.0)


# Of the taps in planes that are padded: the 3x3 around a pixel, and the corners of those.
AROUND = [(y, x) for y in range(3) for x in range(3)]
CORNERS = [(y, x) for y in (0, 2) for x in (0, 2)]


class Taps(torch.autograd.Function):  # type: ignore[misc]
    """A weighted sum of shifted planes. Its gradient is written out, as autograd's takes several times as long."""

    @staticmethod
    def forward(context: Any, wide: Tensor, weights: Tensor, places: list[tuple[int, int]]) -> Tensor:
        height, width = weights.shape[2:]
        context.save_for_backward(wide, weights)
        context.windows = [(..., slice(y, y + height), slice(x, x + width)) for y, x in places]
        total = wide.new_zeros((*wide.shape[:2], height, width))
        for window, weight in zip(context.windows, weights.split(1, 1), strict=True):
            total.addcmul_(wide[window], weight)
        return total

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor | None, Tensor, None]:
        (wide, weights), gradient = context.saved_tensors, gradient.contiguous()
        of_wide = torch.zeros_like(wide) if context.needs_input_grad[0] else None
        for window, weight in zip(context.windows, weights.split(1, 1), strict=True):
            if of_wide is not None:
                of_wide[window].addcmul_(gradient, weight)
        return of_wide, torch.stack([(gradient * wide[window]).sum(1) for window in context.windows], 1), None


def mixed(planes: Tensor, logits: Tensor) -> Tensor:
    return Taps.apply(padded(planes), logits.softmax(1), AROUND)


def filtered(planes: Tensor, logits: list[Tensor]) -> Tensor:
    (near, far, part, _), coarser = logits[0].tensor_split([9, 13, 14], 1), logits[1:]
    if not coarser:
        return mixed(planes, near)
    part = part.sigmoid() + 1e-6
    coarse = filtered(halved(planes * part) / halved(part), coarser)
    near, far = torch.cat([near, far], 1).softmax(1).split(9, 1)
    return Taps.apply(padded(planes), near, AROUND) + Taps.apply(padded(doubled(coarse)), far, CORNERS)


def denoised(film: Tensor, logits: list[Tensor], page: Tensor) -> Tensor:
    noisy, is_soft, finest = parts(film), film[:, 18:19] > 0, logits[0]
    clean = filtered(mixed(noisy, finest[:, WEIGHTS:TRUST]), logits)
    foreground, albedo, _, clear, shadow = clean.split([3, 3, 3, 1, 1], 1)
    trust, before, after = finest[:, TRUST:].split([1, 4, 4], 1)
    guides = mixed(noisy[:, 3:10], torch.cat([before, torch.zeros_like(trust), after], 1))
    trust, is_outline = trust.sigmoid(), (film[:, 7:8] > 0) & (film[:, 7:8] < 1)
    behind = torch.where(is_outline, guides[:, 3:], noisy[:, 6:10])
    behind = torch.where(is_soft, torch.lerp(clean[:, 6:10], guides[:, 3:], trust), behind)
    by_cover = [
        torch.where(is_soft, 1, (1 - behind[:, 3:]) / (1 - own).clamp(min=1e-4)) for own in (clear, guides[:, 6:])
    ]
    scale = torch.lerp(by_cover[0], by_cover[1] * guides[:, :3] / albedo.clamp(min=1e-4), trust)
    depth = (shadow / clear.clamp(min=1e-4)).clamp(-1, 1)
    return picture(foreground * scale, behind[:, :3], behind[:, 3:], depth, page)


class Network(nn.Module):  # type: ignore[misc]
    """A U-Net that gives the filter's weights. Its layers are listed in the order that they are stored."""

    def __init__(self, widths: tuple[int, ...]) -> None:
        super().__init__()
        finer = zip((FEATURES, *widths), widths, strict=False)
        self.downs = nn.ModuleList(nn.Conv2d(before, width, 3, padding=1) for before, width in finer)
        self.acrosses = nn.ModuleList(nn.Conv2d(width, width, 3, padding=1) for width in widths[1:])
        self.narrowings = nn.ModuleList(
            nn.Conv2d(below, width, 1) for width, below in zip(widths, widths[1:], strict=False)
        )
        self.ups = nn.ModuleList(nn.Conv2d(width, width, 3, padding=1) for width in widths[:-1])
        self.heads = nn.ModuleList(
            nn.Conv2d(width, 16 if level else FINEST_WEIGHTS, 1) for level, width in enumerate(widths)
        )
        for layer in [*self.downs, *self.acrosses, *self.ups]:
            nn.init.kaiming_normal_(layer.weight)
            nn.init.zeros_(layer.bias)

    def forward(self, planes: Tensor) -> list[Tensor]:
        levels = [self.downs[0](planes).relu()]
        for down, across in zip(self.downs[1:], self.acrosses, strict=True):
            levels.append(across(down(halved(levels[-1])).relu()).relu())
        for level in reversed(range(len(levels) - 1)):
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

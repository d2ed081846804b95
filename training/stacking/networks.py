"""The networks and their losses. Each is shown a station now and as it was earlier."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from training.networks import CropReader, Residual, conv, normalised
from training.stacking import samples as wanted_of
from vision.reader.outputs import KIND
from vision.stacking import outputs
from vision.stacking.outputs import CELL


def _yes_or_no(answers: Tensor, wanted: Tensor) -> Tensor:
    """Summed over those answers for which something is wanted."""
    missed = F.binary_cross_entropy_with_logits(answers, wanted.nan_to_num(), reduction="none")
    return (missed * ~wanted.isnan()).sum()


def _which(answers: Tensor, wanted: Tensor) -> Tensor:
    classes = wanted.nan_to_num(-100).long().flatten()
    return F.cross_entropy(answers.flatten(0, -2), classes, reduction="sum")


def _how_far(answers: Tensor, wanted: Tensor) -> Tensor:
    return ((answers - wanted.nan_to_num()).abs() * ~wanted.isnan()).sum()


def _where(heat: Tensor, wanted: Tensor) -> Tensor:
    """The cells compete with each other, and with a score of 0 for "nowhere"."""
    rows, columns = heat.shape[1:]
    x, y = (
        wanted[:, each, None].nan_to_num(-99) / CELL - 0.5 for each in (wanted_of.X, wanted_of.Y)
    )
    across, down = (
        (1 - (torch.arange(n) - at).abs()).relu() for n, at in ((columns, x), (rows, y))
    )
    goal = (down[:, :, None] * across[:, None]).flatten(1)
    goal = torch.cat([goal, wanted[:, wanted_of.THERE, None] == 0], 1)
    return -(goal * F.pad(heat.flatten(1), (0, 1)).log_softmax(1)).sum()


class BuildNetwork(nn.Module):
    """Maps of the close view, as `vision.stacking.outputs` lists them."""

    def __init__(self) -> None:
        super().__init__()
        self.fine = nn.Sequential(
            conv(8, 32, 4, size=6), conv(32, 32), conv(32, 64, 2), Residual(conv(64, 64))
        )
        self.wide = nn.Sequential(
            conv(64, 96, 2), Residual(conv(96, 96), conv(96, 96)), conv(96, 64, size=1)
        )
        self.head = nn.Sequential(
            Residual(conv(64, 64)), conv(64, 96, size=1), nn.Conv2d(96, outputs.BUILD_MAPS, 1)
        )
        self.head[-1].bias.data[:3] = -3

    def forward(self, pixels: Tensor) -> Tensor:
        fine = self.fine(pixels / 32 - 4)
        return self.head(fine + F.interpolate(self.wide(fine), scale_factor=2))

    @staticmethod
    def loss(maps: Tensor, answers: Tensor) -> Tensor:
        w, count = wanted_of, len(maps)
        wanted = answers[:, : w.ROWS * w.COLUMNS].view(count, w.ROWS, w.COLUMNS)
        cover = answers[:, w.ROWS * w.COLUMNS :]
        # The watcher finds each place only to within a pixel or two.
        pixels = wanted[..., :2].nan_to_num() + 1.5 * torch.randn(count, w.ROWS, 2)
        grid = 2 * pixels / torch.tensor(maps.shape[:1:-1]) / CELL - 1
        read = F.grid_sample(maps, grid[:, None], padding_mode="border", align_corners=False)
        read = read[:, :, 0].transpose(1, 2)
        anchor, summit, sides, side = read[:, 0], read[:, 1], read[:, 2:], wanted[:, 2:]
        levels, there, was = wanted[:, 1, w.THERE], side[..., w.THERE], side[..., w.WAS_THERE]
        offsets = (side[..., [w.DIE_X, w.DIE_Y]] - pixels[:, 2:]) / CELL
        total = (
            _yes_or_no(maps[:, outputs.COVER].flatten(1), cover) / 50
            + 0.6 * _where(maps[:, outputs.ANCHOR_HEAT], wanted[:, 0])
            + 0.6 * _where(maps[:, outputs.SUMMIT_HEAT], wanted[:, 1])
            + 0.7 * _yes_or_no(anchor[:, outputs.SHIFTED], wanted[:, 0, w.CHANGE])
            + 0.7 * _which(summit[:, outputs.LEVELS], levels.where(levels > 0, torch.nan) - 1)
            + 1.5 * _which(summit[:, outputs.GROWTH], wanted[:, 1, w.CHANGE])
            + 0.35 * _which(summit[:, outputs.TOP_KIND], wanted[:, 1, w.KIND])
            + _how_far(summit[:, outputs.TOP_SIZE], wanted[:, 1, w.SIZE])
            + 0.4 * _yes_or_no(sides[..., outputs.OCCUPIED], there)
            + 1.3 * _yes_or_no(sides[..., outputs.CAME], there.where(was == 0, torch.nan))
            + _yes_or_no(sides[..., outputs.STAYED], there.where(was == 1, torch.nan))
            + 0.5 * _yes_or_no(sides[..., outputs.REPLACED], side[..., w.CHANGE])
            + 0.3 * _which(sides[..., outputs.FIT], side[..., w.FIT])
            + 0.2 * _which(sides[..., outputs.SIDE_KIND], side[..., w.KIND])
            + 0.3 * _how_far(sides[..., outputs.SIDE_OFFSET], offsets)
            + 0.7 * _how_far(sides[..., outputs.SIDE_SIZE], side[..., w.SIZE])
        )
        return total / count


class HandNetwork(nn.Module):
    """One row for the wide view, as `vision.stacking.outputs` lists it."""

    def __init__(self) -> None:
        super().__init__()
        self.fine = nn.Sequential(conv(6, 32, 4, size=6), conv(32, 48, 2), Residual(conv(48, 48)))
        self.middle = nn.Sequential(conv(48, 64, 2), Residual(conv(64, 64)))
        self.whole = nn.Sequential(conv(64, 96, 2), Residual(conv(96, 96)), conv(96, 128, 2))
        self.row = nn.Sequential(nn.Flatten(), nn.Linear(4 * 128, outputs.HAND_MAPS.start))
        self.narrow = conv(64, 48, size=1)
        self.maps = nn.Sequential(conv(48, 32, size=1), nn.Conv2d(32, 3, 1))
        self.maps[1].bias.data[:] = torch.tensor([-2, -5, -5])
        self.trust = nn.Parameter(torch.tensor(1.0))  # in the sum of the map of fingertips

    def forward(self, pixels: Tensor) -> Tensor:
        fine = self.fine(pixels / 32 - 4)
        middle = self.middle(fine)
        maps = self.maps(fine + F.interpolate(self.narrow(middle), scale_factor=2))
        row, tips = self.row(self.whole(middle)), maps[:, 2].float().sigmoid().sum((1, 2))
        fingers = row[:, outputs.FINGERS] - self.trust * (tips[:, None] - torch.arange(6)).abs()
        return torch.cat([fingers, row[:, outputs.PALM, None], maps.flatten(1)], 1)

    @staticmethod
    def loss(answers: Tensor, wanted: Tensor) -> Tensor:
        cover, loose, tips = answers[:, outputs.HAND_MAPS].chunk(3, 1)
        covered, lying, ends = wanted[:, 2:].chunk(3, 1)
        total = (
            2 * _which(answers[:, outputs.FINGERS], wanted[:, 0])
            + _yes_or_no(answers[:, outputs.PALM], wanted[:, 1])
            + _yes_or_no(cover, covered) / 40
            + _yes_or_no(loose, lying) / 2
            + _yes_or_no(tips, ends) / 2
        )
        return total / len(answers)


def _faint(layers: nn.Sequential) -> nn.Sequential:
    """Layers that are added to a trained network begin by hardly disturbing it."""
    layers[-1][1].weight.data[:] = 0.1
    return layers


class CloseUpNetwork(nn.Module):
    """One row for a close-up. It grows from the crop reader, which has seen real dice."""

    def __init__(self, reader: CropReader) -> None:
        super().__init__()
        self.early = reader.trunk[:2]
        self.change = _faint(nn.Sequential(conv(3, 16, 2, size=4), conv(16, 48, 2)))
        self.late = nn.Sequential(reader.trunk[2:], reader.deep, reader.head[:-1])
        known, kinds = reader.head[-1], outputs.NEW_KIND
        self.row = nn.Linear(known.in_features, 2 * kinds.stop)
        for mine, theirs in ((self.row.weight, known.weight), (self.row.bias, known.bias)):
            mine.data.unflatten(0, (2, -1))[:, kinds] = theirs.data[KIND]

    def forward(self, pixels: Tensor) -> Tensor:
        now, change = pixels.chunk(2, 1)
        return self.row(self.late(self.early(normalised(now)) + self.change(change / 32 - 4)))

    @staticmethod
    def loss(answers: Tensor, wanted: Tensor) -> Tensor:
        half = answers.unflatten(1, (2, -1))[torch.arange(len(answers)), wanted[:, 0].long()]
        total = _yes_or_no(half[:, outputs.IS_NEW], wanted[:, 1])
        return (total + _which(half[:, outputs.NEW_KIND], wanted[:, 2])) / len(answers)

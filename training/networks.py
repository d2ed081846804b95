"""The networks and their losses. Plain 3×3 convolutions are what a Pi runs fastest."""

import torch
from huggingface_hub import hf_hub_download
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn import functional as F
from torch.nn.utils import fuse_conv_bn_eval

from vision.reader import outputs


def conv(inputs: int, outputs: int, stride: int = 1, size: int = 3, rows: int = 0) -> nn.Sequential:
    shape = rows or size, size
    layer = nn.Conv2d(inputs, outputs, shape, stride, [(n - 1) // 2 for n in shape], bias=False)
    return nn.Sequential(layer, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))


class Residual(nn.Sequential):
    def forward(self, x: Tensor) -> Tensor:
        return x + super().forward(x)


class Detector(nn.Module):
    """Die centres and sizes, and hands, from pixels of 0 to 255."""

    def __init__(self) -> None:
        super().__init__()
        self.fine = nn.Sequential(
            conv(3, 16, 2), conv(16, 32, 2), conv(32, 32, 2), Residual(conv(32, 32))
        )
        self.middle = nn.Sequential(conv(32, 64, 2), Residual(conv(64, 64)))
        self.wide = nn.Sequential(conv(64, 64, 2), Residual(conv(64, 64), conv(64, 64)))
        self.join = nn.Sequential(Residual(conv(64, 64)), conv(64, 32, size=1))
        self.head = nn.Sequential(conv(32, 32), nn.Conv2d(32, 6, 1))
        self.head[1].bias.data[[outputs.HEAT, outputs.HAND]] = -3

    def forward(self, pixels: Tensor) -> Tensor:
        fine = self.fine(pixels / 64 - 1.75)
        middle = self.middle(fine)
        middle = self.join(middle + F.interpolate(self.wide(middle), scale_factor=2))
        return self.head(fine + F.interpolate(middle, scale_factor=2))

    @staticmethod
    def loss(maps: Tensor, wanted: Tensor) -> Tensor:
        wanted = wanted.permute(0, 3, 1, 2)
        heat, goal = maps[:, outputs.HEAT], wanted[:, outputs.HEAT]
        missed = F.binary_cross_entropy_with_logits(heat, goal, reduction="none")
        focal = missed * (heat.sigmoid() - goal).square() * wanted[:, 6]
        boxes = (maps[:, 1:5] - wanted[:, 1:5]).abs().sum(1) * wanted[:, 7]
        hand = F.binary_cross_entropy_with_logits(maps[:, outputs.HAND], wanted[:, outputs.HAND])
        return (4 * focal.sum() + boxes.sum()) / (wanted[:, 7].sum() + 1) + 6 * hand


def normalised(pixels: Tensor) -> Tensor:
    """Each picture by its own mean and spread."""
    centred = pixels - pixels.mean((2, 3), keepdim=True)
    return centred / (centred.square().mean((1, 2, 3), keepdim=True).sqrt() + 2)


def dense(inputs: int, middle: int, outputs: int) -> nn.Sequential:
    hidden = nn.Linear(inputs, middle, bias=False)
    return nn.Sequential(
        nn.Flatten(), hidden, nn.BatchNorm1d(middle), nn.ReLU(), nn.Linear(middle, outputs)
    )


def _trunk() -> nn.Sequential:
    return nn.Sequential(
        conv(3, 16, 2, size=4),
        conv(16, 48, 2),
        Residual(conv(48, 48)),
        conv(48, 80, 2),
        Residual(conv(80, 80), conv(80, 80)),
    )


def _missed(answers: Tensor, wanted: Tensor) -> Tensor:
    """How far off each row is, where what is wanted is known."""
    return ((answers - wanted.nan_to_num()).abs() * ~wanted.isnan()).sum(1)


def _yes_or_no(answers: Tensor, wanted: Tensor) -> Tensor:
    return F.binary_cross_entropy_with_logits(answers, wanted.clamp(0), (wanted >= 0).float())


class CropReader(nn.Module):
    """One die's face, kind and pose, and where its numeral is."""

    def __init__(self) -> None:
        super().__init__()
        self.trunk = _trunk()
        self.deep = nn.Sequential(conv(80, 128, 2), Residual(conv(128, 128), conv(128, 128)))
        self.head = dense(128 * 16, 192, outputs.COLUMNS)
        self.hint = conv(128, 48, size=1)
        self.map = nn.Sequential(conv(128, 64, size=1), nn.Conv2d(64, outputs.CELL_PARTS, 1))

    def forward(self, pixels: Tensor) -> Tensor:
        fine = self.trunk(normalised(pixels))
        deep = self.deep(fine)
        both = torch.cat([fine, F.interpolate(self.hint(deep), scale_factor=2)], 1)
        return torch.cat([self.head(deep), self.map(both).flatten(1)], 1)

    @staticmethod
    def loss(answers: Tensor, wanted: Tensor) -> Tensor:
        face, kind = wanted[:, 0].long(), wanted[:, 1].long()
        total = F.cross_entropy(
            answers[:, outputs.FACE], face, ignore_index=-1, label_smoothing=0.005
        )
        total += 0.7 * F.cross_entropy(answers[:, outputs.KIND], kind, ignore_index=-1)
        # A die whose face is unknown is still a die.
        absent = answers[:, outputs.FACE].softmax(1)[:, outputs.NO_DIE]
        total -= 0.5 * ((1.001 - absent).log() * (face < 0)).mean()
        total += 2 * _yes_or_no(answers[:, [outputs.COCKED, outputs.RAISED]], wanted[:, 2:4])
        total += _missed(answers[:, outputs.FIT], wanted[:, 4:7]).mean()
        total += 2.5 * _missed(answers[:, outputs.UP], wanted[:, 7:9]).mean()

        marked = ~wanted[:, 9].isnan()
        cells = answers[marked, outputs.COLUMNS :].unflatten(1, (outputs.CELL_PARTS, -1))
        ruler = torch.arange(outputs.CELLS) + 0.5
        grid = torch.stack(torch.meshgrid(ruler, ruler, indexing="xy")).flatten(1)
        offset, shape = wanted[marked, 9:11, None] - grid, wanted[marked, 11:, None]
        near = (-offset.square().sum(1) / 0.5).softmax(1)
        astray = (cells[:, 1:3] - offset).abs().sum(1) + 2 * (cells[:, 3:] - shape).abs().sum(1)
        return total + 0.6 * (near * (astray - cells[:, 0].log_softmax(1))).sum() / len(wanted)


class Block(nn.Module):
    """One of ResNet's, with its parts named as in the pretrained weights."""

    def __init__(self, inputs: int, width: int) -> None:
        super().__init__()
        self.conv1, self.bn1, _ = conv(inputs, width, width // inputs)
        self.conv2, self.bn2, _ = conv(width, width)
        self.downsample = conv(inputs, width, 2, size=1)[:2] if width > inputs else nn.Identity()

    def forward(self, x: Tensor) -> Tensor:
        # In the order in which an 8-bit network lists its layers, since revive goes by that.
        inner, shortcut = self.bn1(self.conv1(x)).relu_(), self.downsample(x)
        return (self.bn2(self.conv2(inner)) + shortcut).relu_()


class SecondOpinion(nn.Module):
    """A crop reader on the first three stages of ResNet-18, which has seen the world."""

    PRETRAINED = "timm/resnet18.a1_in1k"
    loss = staticmethod(CropReader.loss)

    def __init__(self) -> None:
        super().__init__()
        self.conv1, self.bn1, _ = conv(3, 64, 2, size=7)
        self.layer1, self.layer2, self.layer3 = (
            nn.Sequential(Block(inputs, width), Block(width, width))
            for inputs, width in ((64, 64), (64, 128), (128, 256))
        )
        self.hint = conv(256, 64, size=1)
        self.head = dense(64 * 16, 160, outputs.COLUMNS)
        self.map = nn.Sequential(conv(192, 64, size=1), nn.Conv2d(64, outputs.CELL_PARTS, 1))

        known = load_file(hf_hub_download(self.PRETRAINED, "model.safetensors"))
        known["conv1.weight"] = known["conv1.weight"].flip(1)  # blue comes first here
        self.load_state_dict(known, strict=False)
        # Its first stage stays as it is, since renders would only teach it their own textures.
        pairs = [(self, "1"), *((block, n) for block in self.layer1 for n in "12")]
        for owner, n in pairs:
            layer, norm = (getattr(owner, name + n).eval() for name in ("conv", "bn"))
            setattr(owner, f"conv{n}", fuse_conv_bn_eval(layer, norm).requires_grad_(False))
            setattr(owner, f"bn{n}", nn.Identity())

    def forward(self, pixels: Tensor) -> Tensor:
        edges = F.max_pool2d(self.conv1(normalised(pixels)).relu_(), 3, 2, 1)
        fine = self.layer2(self.layer1(edges))
        deep = self.hint(self.layer3(fine))
        both = torch.cat([fine, F.interpolate(deep, scale_factor=2)], 1)
        return torch.cat([self.head(deep), self.map(both).flatten(1)], 1)


class NumeralReader(nn.Module):
    """What a patch says, if it is upright."""

    def __init__(self) -> None:
        super().__init__()
        self.layers = nn.Sequential(
            conv(3, 32, 2, size=4),
            Residual(conv(32, 32)),
            conv(32, 64, 2),
            Residual(conv(64, 64)),
            conv(64, 96, 2),
            Residual(conv(96, 96)),
            dense(96 * 16, 128, outputs.NOT_UPRIGHT + 1),
        )

    def forward(self, pixels: Tensor) -> Tensor:
        return self.layers(normalised(pixels))

    @staticmethod
    def loss(answers: Tensor, wanted: Tensor) -> Tensor:
        return F.cross_entropy(answers, wanted.long(), label_smoothing=0.005)


class OutlineReader(nn.Module):
    """A die's kind, from the shape of one face, and that face's numeral once more."""

    def __init__(self) -> None:
        super().__init__()
        self.layers = nn.Sequential(
            conv(3, 32, 2, size=4),
            conv(32, 64, 2),
            Residual(conv(64, 64), conv(64, 64)),
            conv(64, 96, 2),
            Residual(conv(96, 96)),
            conv(96, 128, 2),
            Residual(conv(128, 128)),
            dense(128 * 9, 160, len(outputs.KINDS) + outputs.NOT_UPRIGHT + 1),
        )

    def forward(self, pixels: Tensor) -> Tensor:
        return self.layers(normalised(pixels))

    @staticmethod
    def loss(answers: Tensor, wanted: Tensor) -> Tensor:
        kinds = NumeralReader.loss(answers[:, outputs.OUTLINE_KIND], wanted[:, 0])
        return kinds + NumeralReader.loss(answers[:, outputs.OUTLINE_TEXT], wanted[:, 1])


class TowerReader(nn.Module):
    """How many dice a tower has, and where. Marking each one's pixels teaches it to count."""

    def __init__(self) -> None:
        super().__init__()
        self.trunk = _trunk()
        along = Residual(conv(128, 128, size=1, rows=7))  # so that the foot knows of the top
        self.deep = nn.Sequential(
            conv(80, 128, 2), Residual(conv(128, 128)), along, conv(128, 48, size=1)
        )
        self.head = dense(
            48 * outputs.STRIP[0] * outputs.STRIP[1] // 256, 160, outputs.TOWER_COLUMNS
        )
        self.map = nn.Sequential(
            conv(128, 96, size=1), nn.Conv2d(96, 4 * outputs.OWNER_KIND.stop, 1), nn.PixelShuffle(2)
        )

    def forward(self, pixels: Tensor) -> Tensor:
        fine = self.trunk(normalised(pixels))
        deep = self.deep(fine)
        both = torch.cat([fine, F.interpolate(deep, scale_factor=2)], 1)
        return torch.cat([self.head(deep), self.map(both).flatten(1)], 1)

    @staticmethod
    def loss(answers: Tensor, wanted: Tensor) -> Tensor:
        level, slant, end = wanted[:, 0].long(), wanted[:, 1:2], 2 + 3 * (outputs.HIGHEST + 1)
        informed = answers[:, outputs.AT_SLANT] + slant * answers[:, outputs.PER_SLANT]
        total = F.cross_entropy(answers[:, outputs.LEVEL], level) + F.cross_entropy(informed, level)
        total += 0.6 * _missed(answers[:, outputs.PLACES], wanted[:, 2:end]).mean()
        cells = answers[:, outputs.TOWER_COLUMNS :].unflatten(1, (outputs.OWNER_KIND.stop, -1))
        owners, kinds = wanted[:, end:].long().unflatten(1, (2, -1)).unbind(1)
        total += 5 * F.cross_entropy(cells[:, outputs.OWNER], owners, ignore_index=-1)
        return total + 0.7 * F.cross_entropy(cells[:, outputs.OWNER_KIND], kinds, ignore_index=-1)

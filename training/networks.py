"""The two networks and their losses. Plain 3×3 convolutions are what a Pi runs fastest."""

from torch import Tensor, nn
from torch.nn import functional as F

from vision import faces


def conv(inputs: int, outputs: int, stride: int = 1, size: int = 3) -> nn.Sequential:
    layer = nn.Conv2d(inputs, outputs, size, stride, (size - 1) // 2, bias=False)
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
        self.head[1].bias.data[[faces.HEAT, faces.HAND]] = -3

    def forward(self, pixels: Tensor) -> Tensor:
        fine = self.fine(pixels / 64 - 1.75)
        middle = self.middle(fine)
        middle = self.join(middle + F.interpolate(self.wide(middle), scale_factor=2))
        return self.head(fine + F.interpolate(middle, scale_factor=2))

    @staticmethod
    def loss(maps: Tensor, wanted: Tensor) -> Tensor:
        wanted = wanted.permute(0, 3, 1, 2)
        heat, goal = maps[:, faces.HEAT], wanted[:, faces.HEAT]
        missed = F.binary_cross_entropy_with_logits(heat, goal, reduction="none")
        focal = missed * (heat.sigmoid() - goal).square() * wanted[:, 6]
        boxes = (maps[:, 1:5] - wanted[:, 1:5]).abs().sum(1) * wanted[:, 7]
        hand = F.binary_cross_entropy_with_logits(maps[:, faces.HAND], wanted[:, faces.HAND])
        return (4 * focal.sum() + boxes.sum()) / (wanted[:, 7].sum() + 1) + 6 * hand


class CropReader(nn.Module):
    """One die's face, kind and pose. Each crop is normalised by its own mean and spread."""

    def __init__(self) -> None:
        super().__init__()
        self.layers = nn.Sequential(
            conv(3, 16, 2, size=4),
            conv(16, 48, 2),
            Residual(conv(48, 48)),
            conv(48, 80, 2),
            Residual(conv(80, 80), conv(80, 80)),
            conv(80, 128, 2),
            Residual(conv(128, 128), conv(128, 128)),
            nn.Flatten(),
            nn.Linear(128 * 16, 192, bias=False),
            nn.BatchNorm1d(192),
            nn.ReLU(),
            nn.Linear(192, faces.COLUMNS),
        )

    def forward(self, pixels: Tensor) -> Tensor:
        centred = pixels - pixels.mean((2, 3), keepdim=True)
        return self.layers(centred / (centred.square().mean((1, 2, 3), keepdim=True).sqrt() + 2))

    @staticmethod
    def loss(answers: Tensor, wanted: Tensor) -> Tensor:
        face, kind, pose = wanted[:, 0].long(), wanted[:, 1].long(), wanted[:, 2:4]
        total = F.cross_entropy(
            answers[:, faces.FACE], face, ignore_index=-1, label_smoothing=0.005
        )
        total += 0.2 * F.cross_entropy(answers[:, faces.KIND], kind, ignore_index=-1)
        # A die whose face is unknown is still a die.
        absent = answers[:, faces.FACE].softmax(1)[:, faces.NO_DIE]
        total -= 0.5 * ((1.001 - absent).log() * (face < 0)).mean()
        posed = answers[:, [faces.COCKED, faces.RAISED]]
        total += F.binary_cross_entropy_with_logits(posed, pose.clamp(0), (pose >= 0).float())
        fit = (answers[:, faces.FIT] - wanted[:, 4:]).abs().sum(1) * (face != faces.NO_DIE)
        return total + fit.mean()

"""How often the fingers on an anchor are counted rightly, for hands that were not trained on.

Run as `python -m benchmarks.stacking_fingers`. The hands are laid over rendered stations.
"""

import os
from pathlib import Path

import click
import cv2
import numpy as np

from training.stacking import hands, scenes
from training.stacking.samples import HandSamples, Stories, Studio
from vision.reader.network import WEIGHTS, Network
from vision.stacking.outputs import FINGERS


@click.command()
@click.option("--seed", default=9000, show_default=True)
def main(seed: int) -> None:
    """Each hand is counted from one frame, in dim and uneven light, and may be cut off."""
    cv2.setNumThreads(1)
    rng, network = np.random.default_rng(seed), Network(WEIGHTS / "stacking-hands.onnx")
    photos = Path(os.environ.get("DICEWATCH_DATA", "../shared"), "photos/train/epsrc-hands")
    real = list(hands.photographed(rng, photos, held_out=True))
    rendered = [hands.rendered(rng) for _ in range(120)]
    samples = HandSamples(
        Studio(rng, real, rendered), Stories(*scenes.render(seed, 40, 2, "wide"), 2)
    )
    for name, cutouts in (("Photographed", real), ("Rendered", rendered)):
        claims = [hand for hand in cutouts if len(hand.tips)] * 3
        counts = [network(samples.sample(hand)[0][None])[0, FINGERS].argmax() for hand in claims]
        right = sum(count == hand.fingers for count, hand in zip(counts, claims, strict=True))
        click.echo(f"{name} hands: {right} of {len(claims)} ({right / len(claims):.1%})")


if __name__ == "__main__":
    main()

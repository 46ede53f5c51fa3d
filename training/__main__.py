"""Train the network that forecasts cultures, and write its weights into the package."""

import argparse
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
import torch
from scipy.special import ndtr

from ogive.operations.forecast.culture import network
from ogive.operations.forecast.culture.axes import DEVIATES
from training import examples

WIDTH, BATCH, LEARNING_RATE = 192, 1024, 3e-3
RECOGNITION = 0.15  # the weight of that loss beside the quantiles'


def simulate(seed):
    with np.errstate(all="ignore"):
        return [part.astype(np.float16) for part in examples.batch(np.random.default_rng(seed))]


class Model(torch.nn.Module):
    def __init__(self, inputs):
        super().__init__()
        self.mean, self.deviation = inputs.mean(0), inputs.std(0).clamp(min=0.1)
        shapes = {"first": (inputs.shape[1], WIDTH), "last": (WIDTH, network.OUTPUTS)}
        for block in range(network.BLOCKS):
            shapes |= dict.fromkeys((f"up{block}", f"down{block}"), (WIDTH, WIDTH))
        self.layers = torch.nn.ModuleDict({k: torch.nn.Linear(*v) for k, v in shapes.items()})
        self.layers["last"].weight.data *= 0.1

    def layer(self, name, given):
        given = (given - self.mean) / self.deviation if name == "first" else given
        with torch.autocast("cpu", torch.bfloat16):
            outputs = self.layers[name](given)
        return outputs.float()

    def loss(self, inputs, targets, is_culture):
        """The pinball loss, which the true quantiles make least, and that of recognition."""
        belief = network.forward(inputs, self.layer, torch)
        has_future, has_kind = ~targets[:, :1, None].isnan(), ~is_culture.isnan()
        errors = targets.nan_to_num()[..., None] - belief.quantiles
        levels = torch.tensor(ndtr(DEVIATES), dtype=torch.float32)
        # Each quantile counts alike, though an outer one costs less to miss.
        weights = torch.tensor(np.exp(DEVIATES**2 / 4), dtype=torch.float32)
        pinball = errors * ((levels - (errors < 0).float()) * weights * has_future)
        recognition = torch.nn.functional.binary_cross_entropy_with_logits(
            belief.log_odds[has_kind], is_culture[has_kind]
        )
        return pinball.mean(), recognition

    def matrices(self):
        found = {}
        for name, layer in self.layers.items():
            weights, biases = layer.weight.detach().T, layer.bias.detach()
            if name == "first":
                weights = (weights / self.deviation[:, None]).half().float()
                biases = biases - self.mean @ weights
            found[name] = torch.vstack((weights, biases)).contiguous().half().numpy()
        return found


def train(data, steps):
    model = Model(data[0][torch.randint(len(data[0]), (50_000,))].float())
    optimiser = torch.optim.AdamW(model.parameters(), weight_decay=0.02, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimiser, LEARNING_RATE, total_steps=steps, pct_start=0.05, anneal_strategy="linear"
    )
    recent = []
    for step in range(1, steps + 1):
        rows = torch.randint(len(data[0]), (BATCH,))
        pinball, recognition = model.loss(*(part[rows].float() for part in data))
        optimiser.zero_grad()
        (pinball + RECOGNITION * recognition).backward()
        torch.nn.utils.clip_grad_norm_(model.parameters(), 1)
        optimiser.step()
        schedule.step()
        recent.append((pinball.item(), recognition.item()))
        if step % max(steps // 10, 1) == 0:
            print(f"step {step}: losses {np.mean(recent, axis=0).round(4)}", flush=True)
            recent.clear()
    return model


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--batches", type=int, default=8000, help="of simulated series")
    parser.add_argument("--steps", type=int, default=40_000)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--out", default=Path(network.__file__).with_name(network.WEIGHTS))
    arguments = parser.parse_args()
    start = time.monotonic()
    with ProcessPoolExecutor() as pool:
        seeds = [(arguments.seed, each) for each in range(arguments.batches)]
        parts = zip(*pool.map(simulate, seeds, chunksize=20), strict=True)
        data = [torch.from_numpy(np.concatenate(part)) for part in parts]
    print(f"{len(data[0]):,} series in {time.monotonic() - start:.0f} s", flush=True)
    torch.manual_seed(arguments.seed)
    torch.set_num_threads(1)  # more would make the weights depend on their number
    np.savez(arguments.out, **train(data, arguments.steps).matrices())
    print(f"Wrote {arguments.out} after {time.monotonic() - start:.0f} s")


if __name__ == "__main__":
    main()

"""Seeded random networks, as the text of a .json file. They claim nothing, and have shapes and numbers that no builder would choose."""
import json

import numpy as np


def file_of(precision, inputs, layers, **more):
    return json.dumps({"format": "epsnet", "version": 2, "precision": precision, "inputs": [f"x{i}" for i in range(inputs)],
                       "outputs": [f"y{i}" for i in range(len(layers[-1]["neurons"]))], **more, "layers": layers})


def some_sources(random, count):
    """Mostly most of them, and at times one or none."""
    chosen = random.choice([0, 1, count, count, random.integers(1, count + 1)], p=[0.04, 0.16, 0.3, 0.3, 0.2])
    return sorted(random.choice(count, chosen, replace=False).tolist())


def floats(random, precision, sizes, activations):
    """sizes starts with the number of inputs. Values stay near 1."""
    def number(spread):
        return float(np.dtype(precision).type(random.choice([random.normal() * spread, 1, -1], p=[0.9, 0.05, 0.05])))

    layers = []
    for before, size, activation in zip(sizes, sizes[1:], [*activations, "identity"]):
        neurons = []
        for _ in range(size):
            sources = some_sources(random, before)
            neurons.append({"from": sources, "weights": [number(len(sources) ** -0.5) for _ in sources],
                            "bias": number(0.5) if random.random() < 0.7 else 0})
        layers.append({"activation": activation, "neurons": neurons})
    return file_of(precision, sizes[0], layers)


def integers(random, precision, sizes, activations):
    """An activation of None is no curve. The sums and their products run from a few bits to the most that are allowed."""
    codes = 256 if precision == "int8" else 65536

    def span(longest=codes):
        length = int(random.choice([longest, random.integers(longest // 2, longest)]))
        lo = -int(random.choice([0, length // 2, length - 1, random.integers(length)]))
        return {"lo": lo, "hi": lo + length - 1}

    def meanings(count):
        scales = [float(np.float32(random.uniform(1, 9) / codes)) for _ in range(count)]
        return [{"scale": scale, "offset": float(np.float32(random.normal()))} for scale in scales]

    def neuron(before, reads, gives):
        sources, largest = some_sources(random, before), max(reads["hi"], -reads["lo"])
        most_reach = 2 ** 31 if precision == "int8" else 2 ** 38
        most = int(min(random.choice([1, 5, 127, 32767, 2 ** 24]), (most_reach - 1) // largest // (len(sources) + 1)))
        weights = [int(random.choice([-1, 1]) * random.integers((most + 1) // 2, most + 1)) for _ in sources]
        # The sum is centred on the span and about as wide, so that levels seldom saturate. A short multiplier makes ties.
        multiplier = (gives["hi"] - gives["lo"]) / (most * largest * (1 + len(sources)) ** 0.5) * random.uniform(0.5, 2)
        fraction, exponent = np.frexp(multiplier)
        digits = random.choice([1, 3, 24])
        multiplier = float(np.ldexp(np.floor(fraction * 2 ** digits), exponent - digits))
        bias = ((gives["hi"] + gives["lo"]) / multiplier - sum(weights) * (reads["hi"] + reads["lo"])) / 2
        return {"from": sources, "weights": weights, "bias": int(np.clip(bias, -most * largest, most * largest)), "multiplier": multiplier}

    coding = {"levels": span(), "inputs": meanings(sizes[0]), "outputs": meanings(sizes[-1])}
    reads, layers = coding["levels"], []
    for before, size, activation in zip(sizes, sizes[1:], [*activations, None]):
        levels = span(256 if activation else codes)  # so that a curve's table fits a small processor
        layer = {"activation": activation or "identity", "levels": levels, "neurons": [neuron(before, reads, levels) for _ in range(size)]}
        reads = levels
        if activation == "identity":
            reads = span()
            layer["curve"] = {"in": 1, "out": 1 if precision == "int8" else 0.25, "levels": reads}
        elif activation:
            reads = {"lo": -codes // 2, "hi": codes // 2 - 1}
            layer["curve"] = {"in": 2 ** -6, "out": 4 / codes, "levels": reads}
        layers.append(layer)
    return file_of(precision, sizes[0], layers, coding=coding)

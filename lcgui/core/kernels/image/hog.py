"""Histograms of oriented gradients, for a batch of pictures."""

import numpy as np

from lcgui.core.kernels.vector.compiling import kernel

Array = np.ndarray
_EPSILON_SQUARED = 1e-10
_CLIP = 0.2


def describe(images: np.ndarray, cell: int, bins: np.ndarray, out: np.ndarray) -> None:
    """Fill `out` (samples, block rows, block columns, 2 * 2 * orientations).

    `bins` gives the orientation of the gradient (down, across) at
    `(down + 255) * 511 + across + 255`: 8-bit pictures have few enough gradients to tabulate.
    """
    _, height, width, _ = images.shape
    _, block_rows, block_columns, block_size = out.shape
    grey = np.empty((height, width), np.int32)
    cells = np.empty((block_rows + 1, (block_columns + 1) * (block_size // 4)))
    lines = (np.zeros(width, kind) for kind in (np.int32, np.int32, np.float32, np.uint32))
    _describe(images, cell, bins, grey, cells, *lines, out)


@kernel(fastmath=True)
def _describe(
    images: Array, cell: int, bins: Array, grey: Array, cells: Array,
    down: Array, across: Array, strength: Array, gradients: Array, out: Array,
) -> None:  # fmt: skip
    samples, height, width, channels = images.shape
    _, block_rows, block_columns, block_size = out.shape
    orientations = block_size // 4
    for sample in range(samples):
        if channels == 1:
            pixels, greys = images[sample].reshape(-1), grey.reshape(-1)
            for at in range(len(greys)):
                greys[at] = pixels[at]
        else:
            for y in range(height):
                row = images[sample, y]
                for x in range(width):  # Pillow's conversion to grey
                    luma = row[x, 0] * 19595 + row[x, 1] * 38470 + row[x, 2] * 7471
                    grey[y, x] = (luma + 0x8000) >> 16
        for y in range(len(cells)):
            for at in range(cells.shape[1]):
                cells[y, at] = 0
        for y in range((block_rows + 1) * cell):
            above, below = (y - 1, y + 1) if 0 < y < height - 1 else (y, y)
            for x in range(width):
                down[x] = grey[below, x] - grey[above, x]
            for x in range(width - 2):
                across[x + 1] = grey[y, x + 2] - grey[y, x]
            for x in range(width):
                strength[x] = np.sqrt(np.float32(down[x] * down[x] + across[x] * across[x]))
                gradients[x] = (down[x] + 255) * 511 + across[x] + 255
            histograms = cells[y // cell]
            # Across the cells first, so that no sum waits for the one before it.
            for offset in range(cell):
                for column in range(block_columns + 1):
                    pixel = np.uint64(column * cell + offset)
                    slot = np.uint64(column * orientations) + bins[gradients[pixel]]
                    histograms[slot] += strength[pixel]
        for y in range(block_rows):
            for x in range(block_columns):
                block = out[sample, y, x]
                energy = _EPSILON_SQUARED
                for half in range(2):
                    for at in range(2 * orientations):
                        value = cells[y + half, x * orientations + at] / (cell * cell)
                        block[half * 2 * orientations + at] = value
                        energy += value * value
                scale, energy = 1 / np.sqrt(energy), _EPSILON_SQUARED
                for at in range(block_size):
                    value = min(block[at] * scale, _CLIP)
                    block[at] = value
                    energy += value * value
                scale = 1 / np.sqrt(energy)
                for at in range(block_size):
                    block[at] *= scale

from random import Random

import pytest


@pytest.fixture(scope="session")
def damaged():
    """Damage a file's bytes in a few seeded places, mostly near the ends, where structure is."""

    def damage(content, seed):
        random, content = Random(seed), bytearray(content)
        for _ in range(random.randint(1, 3)):
            depth = min(int(random.expovariate(1 / random.choice([8, 100]))), len(content))
            at = random.choice([depth, depth, len(content) - depth])
            removed, added = random.choice([(1, 1), (1, 1), (4, 4), (0, 2), (3, 0), (10**9, 0)])
            content[at : at + removed] = random.choice([random.randbytes(added), b"\xff" * added])
        return bytes(content)

    return damage

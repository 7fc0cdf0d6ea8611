"""Gradient descent with momentum: a whole solver in one file."""

from typing import ClassVar

from lcgui.core.learning.descent.declaration import Solver
from lcgui.core.learning.params import Setting


class HeavyBall(Solver):
    title = "Ball"
    own: ClassVar = {
        "inertia": Setting(
            "inertia", "--inertia", "The share of its velocity that each step keeps.",
            float, default=0.9, slider=(0, 0.99), most=1,
        ),
    }  # fmt: skip

    def memory(self, point):
        return {"velocity": 0 * point}

    def update(self, context, point, memory, iteration):
        push = context.step(iteration) * context.objective.gradient(point)
        memory["velocity"] = context.settings.inertia * memory["velocity"] - push
        return point + memory["velocity"]


SOLVER = HeavyBall()

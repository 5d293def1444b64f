"""What every other script shares: the state of play, and the base of all that is in a level."""

import random
from dataclasses import dataclass, field
from typing import Literal

import game
from game import Body

STEP = 1 / 60
TILE = 16
WIDTH, HEIGHT = 400, 224
GRAVITY = 900.0
FASTEST_FALL = 330.0
HEARTS = 3

Screen = Literal["title", "playing", "paused", "cleared", "lost", "won"]


class Thing:
    """Rust owns its body, and `body` is a handle to that."""

    sprite = ""
    size = (12, 12)
    steps_per_frame = 8

    def __init__(self, x: float, y: float) -> None:
        self.body = game.spawn(Body(x, y, *self.size))
        self.home = (x, y)
        self.facing = -1
        self.age = 0
        self.flash = 0
        self.gone = False

    def update(self) -> None:
        """Runs once a step while it is near the view."""

    def touch(self) -> None:
        """The player overlaps it."""

    def strike(self) -> None:
        """The player's blade reaches it."""

    def frame(self) -> int:
        return self.age // self.steps_per_frame

    def fall(self, gravity: float = GRAVITY) -> None:
        self.body.vy = min(self.body.vy + gravity * STEP, FASTEST_FALL)
        game.advance(self.body)

    def draw(self, scroll: float) -> None:
        game.sprite(self.sprite, self.body.x - scroll, self.body.y, self.frame(), self.facing < 0, self.flash > 0)


@dataclass
class Spark:
    x: float
    y: float
    vx: float
    vy: float
    steps: int
    ink: str


@dataclass
class World:
    screen: Screen = "title"
    steps_on_screen: int = 0
    level: int = 0
    hearts: int = HEARTS
    gems: int = 0
    # The gems that a new try at this level begins with.
    banked: int = 0
    checkpoint: tuple[float, float] = (0, 0)
    camera: float = 0
    shake: float = 0
    # Steps for which all stands still, to give a hit its weight.
    frozen: int = 0
    things: list[Thing] = field(default_factory=list)
    sparks: list[Spark] = field(default_factory=list)
    dice: random.Random = field(default_factory=lambda: random.Random(1))

    def show(self, screen: Screen) -> None:
        self.screen, self.steps_on_screen = screen, 0

    def burst(self, body: Body, ink: str, count: int, speed: float = 90) -> None:
        x, y, spread = body.x, body.y - body.height / 2, self.dice.uniform
        for _ in range(count):
            self.sparks.append(Spark(x, y, spread(-speed, speed), spread(-speed * 1.5, speed / 3), self.dice.randint(12, 30), ink))


# A reload runs this file again, and then puts back what is named here.
__keep__ = ["world"]
world = World()

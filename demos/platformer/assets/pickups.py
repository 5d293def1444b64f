"""What it is good to touch."""

import game
import player
from world import HEARTS, Thing, world


class Gem(Thing):
    sprite = "gem"

    def touch(self) -> None:
        self.gone = True
        world.gems += 1
        world.burst(self.body, "c", 5, 50)
        game.play("gem")


class Heart(Thing):
    sprite = "heart"

    def frame(self) -> int:
        return 0

    def touch(self) -> None:
        if world.hearts < HEARTS:
            self.gone = True
            world.hearts += 1
            world.burst(self.body, "r", 10, 50)
            game.play("heal")


class Toadstool(Thing):
    """Throws the player high."""

    sprite = "toadstool"
    size = (12, 8)

    def touch(self) -> None:
        if self.flash == 0:
            self.flash = 6
            player.current().launch(440)
            game.play("spring")


class Lantern(Thing):
    """A fall leads back to the last one that was passed."""

    sprite = "lantern"
    size = (8, 120)

    def frame(self) -> int:
        return int(world.checkpoint[0] >= self.home[0])

    def touch(self) -> None:
        if world.checkpoint[0] < self.home[0]:
            world.checkpoint = self.home
            game.play("heal")


class Beacon(Thing):
    """Ends the level."""

    sprite = "beacon"
    size = (16, 200)

    def frame(self) -> int:
        return 1 + world.steps_on_screen // 8 % 2 if world.screen in ("cleared", "won") else 0

    def touch(self) -> None:
        world.show("cleared")
        world.burst(game.Body(self.body.x, self.body.y - 24), "y", 50, 130)
        game.play("fanfare")

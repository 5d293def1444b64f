"""The levels. A change to a plan shows when its level next begins."""

from dataclasses import dataclass

import game
from enemies import Beetle, Frog, Moth, Spikes, Spitter
from pickups import Beacon, Gem, Heart, Lantern, Toadstool
from player import Player
from world import HEARTS, HEIGHT, TILE, Thing, world

# Besides these, `#` is rock and `=` a plank.
LEGEND: dict[str, type[Thing]] = {
    "b": Beetle,
    "f": Frog,
    "m": Moth,
    "s": Spitter,
    "^": Spikes,
    "*": Gem,
    "h": Heart,
    "T": Toadstool,
    "L": Lantern,
    "B": Beacon,
    "P": Player,
}


@dataclass
class Layout:
    name: str
    theme: str
    # Its last line is the bottom of the view.
    plan: str

    def rows(self) -> list[str]:
        lines = self.plan.splitlines()
        width = max(map(len, lines))
        return [line.ljust(width) for line in [""] * (HEIGHT // TILE - len(lines)) + lines]

    def width(self) -> int:
        return len(self.rows()[0]) * TILE


def enter(index: int) -> None:
    layout = LEVELS[index]
    if layout.plan.count("P") != 1:
        raise ValueError(f"{layout.name} needs one P, where the player begins")
    game.set_tiles(layout.rows())
    game.music(layout.theme)
    world.things = [
        LEGEND[letter]((column + 0.5) * TILE, (row + 1) * TILE)
        for row, line in enumerate(layout.rows())
        for column, letter in enumerate(line)
        if letter in LEGEND
    ]
    world.things.sort(key=lambda thing: isinstance(thing, Player))
    world.level, world.hearts, world.gems = index, HEARTS, world.banked
    world.checkpoint, world.camera, world.sparks = world.things[-1].home, 0, []
    world.show("playing")


LEVELS = [
    Layout(
        "FIRST LIGHT",
        "meadow",
        """
                                                                        ****
                                ***                                     ====
                                ===                             ***
                      **  ****                                                 ***
                          ====             ***               h
                                                        ** #####                            B
         ***       b         b                        ##########      T     b        b ##########
    P         ########  #########    ^   b     L    b ##########   ############   ###############
######################  ###################   ##################   ############   ###############
######################  ###################   ##################   ############   ###############
""",
    ),
    Layout(
        "HOLLOW WOOD",
        "wood",
        """
                                                                  ***
                              m                                               ***   m

          ***                              **                                               ***
                        ***                           **                   b                ===     ***
                      ######    **                                     #######        ^^
   P               f  ######   ####    L   ^^    s   ====    L h  T  f #######   ##########                  B
##########   ###############   ####   #############         ##################   ##########      s     ##########
##########   ###############   ####   #############         ##################   ###################   ##########
##########   ###############   ####   #############         ##################   ###################   ##########
""",
    ),
    Layout(
        "THE LAST PEAK",
        "peak",
        """
                                                                  m        ***                              m
                          m
                                    **                                                                            B
               b                                     ***                **                      ***          #########
            #####    *                         ***                     ####       ^   s         ===          #########
         ** #####   ###    *     L  ^^     s         ===    L h     f  ####   ##########                 #############
        #########   ###   ###   #############  ===         ################   ##########    L h  b ^^  f #############
   P    #########   ###   ###   #############              ################   ##########   ###########################
#################   ###   ###   #############              ################   ##########   ###########################
#################   ###   ###   #############              ################   ##########   ###########################
""",
    ),
]

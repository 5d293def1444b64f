"""Change how one thinks and save: those on the screen change at once."""

import game
import player
from world import HEIGHT, Thing, world


class Enemy(Thing):
    toughness = 1
    ink = "p"
    can_be_stomped = True

    def __init__(self, x: float, y: float) -> None:
        super().__init__(x, y)
        self.hits = 0

    def think(self) -> None:
        raise NotImplementedError

    def update(self) -> None:
        if self.flash == 0:
            self.think()
        self.gone |= self.body.y > HEIGHT + 40

    def to_player(self) -> float:
        return player.current().body.x - self.body.x

    def face_player(self) -> None:
        self.facing = 1 if self.to_player() > 0 else -1

    def touch(self) -> None:
        hero = player.current()
        if self.can_be_stomped and hero.body.vy > 0 and hero.body.y < self.body.y - 3:
            hero.launch(290 if game.held("Jump") else 210)
            self.strike()
        elif self.flash == 0:
            hero.hurt(self)

    def strike(self) -> None:
        if self.flash == 0:
            self.hits, self.flash = self.hits + 1, 12
            self.gone = self.hits >= self.toughness
            world.shake, world.frozen = 2, 3
            world.burst(self.body, self.ink, 14 if self.gone else 5)
            game.play("pop" if self.gone else "hit")


class Beetle(Enemy):
    """Paces, and turns at walls and ledges."""

    sprite = "beetle"
    size = (12, 9)

    def think(self) -> None:
        self.body.vx = self.facing * 28
        self.fall()
        at_ledge = game.tile_at(self.body.x + self.facing * 7, self.body.y + 2) not in "#="
        if self.body.blocked or (self.body.grounded and at_ledge):
            self.facing = -self.facing


class Frog(Enemy):
    """Leaps at the player."""

    sprite = "frog"
    size = (12, 10)
    toughness = 2
    ink = "g"

    def think(self) -> None:
        if self.body.grounded:
            self.body.vx = 0
            self.face_player()
            if self.age % 80 == 0 and abs(self.to_player()) < 120:
                self.body.vx, self.body.vy = self.facing * 60, -240
        self.fall()

    def frame(self) -> int:
        return int(not self.body.grounded)


class Moth(Enemy):
    """Hovers, and is drawn to the player's flame."""

    sprite = "moth"
    size = (10, 8)
    steps_per_frame = 6

    def think(self) -> None:
        hero = player.current().body
        x, y = (hero.x, hero.y - 4) if abs(hero.x - self.home[0]) < 90 else self.home
        self.face_player()
        flutter = 14 if self.age // 20 % 2 else -14
        self.body.vx += (max(-42, min((x - self.body.x) * 2, 42)) - self.body.vx) / 16
        self.body.vy += (max(-32, min(y - self.body.y, 32)) + flutter - self.body.vy) / 16
        game.advance(self.body)


class Spitter(Enemy):
    """Swells, and spits a seed."""

    sprite = "spitter"
    size = (10, 14)
    toughness = 2
    ink = "r"
    can_be_stomped = False

    def think(self) -> None:
        self.face_player()
        if self.age % 120 == 110:
            seed = Seed(self.body.x + self.facing * 8, self.body.y - 7)
            seed.body.vx = self.facing * 95
            world.things.insert(0, seed)
            game.play("spit")

    def frame(self) -> int:
        return int(self.age % 120 > 80)


class Seed(Enemy):
    sprite = "seed"
    size = (5, 5)
    ink = "y"
    can_be_stomped = False

    def think(self) -> None:
        game.advance(self.body)
        self.gone |= self.body.blocked or self.age > 120


class Spikes(Thing):
    sprite = "spikes"
    size = (10, 5)

    def touch(self) -> None:
        player.current().hurt(self)

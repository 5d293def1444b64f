"""Running, jumping and slashing."""

import game
from game import Body
from world import GRAVITY, HEIGHT, STEP, Thing, world

RUN = 115.0
GROUND_GRIP, AIR_GRIP = 1300.0, 850.0
JUMP = 310.0
# A jump still works this many steps after the ground ends, and is remembered this many before it comes.
COYOTE_STEPS = 6
BUFFER_STEPS = 8
SLASH_STEPS, SLASH_REST = 9, 17
GRACE_STEPS = 80


class Player(Thing):
    sprite = "player"
    size = (8, 14)

    def __init__(self, x: float, y: float) -> None:
        super().__init__(x, y)
        self.facing = 1
        self.blade = game.spawn(Body(width=26, height=22))
        self.since_ground = self.since_jump_press = self.since_slash = self.since_hurt = 999
        # Whether letting go of the button cuts the rise short.
        self.jumping = False

    def update(self) -> None:
        self.since_ground = 0 if self.body.grounded else self.since_ground + 1
        self.since_jump_press = 0 if game.pressed("Jump") else self.since_jump_press + 1
        self.since_hurt += 1
        self.run()
        self.jump()
        self.slash()
        if self.body.y > HEIGHT + 40:
            self.lose_heart()
            if world.hearts > 0:
                self.body.x, self.body.y = world.checkpoint
                self.body.vx = self.body.vy = 0

    def run(self) -> None:
        wish = game.held("Right") - game.held("Left")
        self.facing = wish or self.facing
        grip = (GROUND_GRIP if self.body.grounded else AIR_GRIP) * STEP
        if self.since_hurt > 10:
            self.body.vx += max(-grip, min(wish * RUN - self.body.vx, grip))

    def jump(self) -> None:
        if self.since_jump_press <= BUFFER_STEPS and self.since_ground <= COYOTE_STEPS:
            self.launch(JUMP)
            self.jumping = True
            game.play("jump")
        speed = self.body.vy
        cut_short = self.jumping and speed < 0 and not game.held("Jump")
        self.fall(GRAVITY * (2.8 if cut_short else 1.25 if speed > 0 else 1))
        if self.body.grounded and speed > 150:
            world.burst(Body(self.body.x, self.body.y), "w", 4, 35)
            game.play("land")

    def launch(self, speed: float) -> None:
        self.body.vy = -speed
        self.since_ground = self.since_jump_press = 999
        self.jumping = False

    def slash(self) -> None:
        self.since_slash += 1
        if game.pressed("Attack") and self.since_slash >= SLASH_REST:
            self.since_slash = 0
            game.play("slash")
        if self.is_slashing():
            self.blade.x, self.blade.y = self.body.x + self.facing * 14, self.body.y + 2

    def is_slashing(self) -> bool:
        return self.since_slash < SLASH_STEPS

    def hurt(self, by: Thing) -> None:
        if self.since_hurt > GRACE_STEPS:
            self.body.vx = 110 if self.body.x > by.body.x else -110
            self.launch(190)
            self.lose_heart()

    def lose_heart(self) -> None:
        self.since_hurt, self.flash = 0, 8
        world.hearts -= 1
        world.shake, world.frozen = 5, 7
        world.burst(self.body, "r", 14)
        game.play("hurt" if world.hearts > 0 else "lose")
        if world.hearts <= 0:
            world.show("lost")

    def frame(self) -> int:
        if not self.body.grounded:
            return 3
        return (1, 0, 2, 0)[self.age // 5 % 4] if abs(self.body.vx) > 10 else 0

    def draw(self, scroll: float) -> None:
        if self.since_hurt > GRACE_STEPS or self.since_hurt // 4 % 3 != 2:
            super().draw(scroll)
        if self.is_slashing():
            game.sprite("slash", self.blade.x - scroll, self.blade.y - 2, self.since_slash // 3, self.facing < 0, False)


def current() -> Player:
    """The player is the last thing in the level, so that it is drawn in front."""
    last = world.things[-1]
    assert isinstance(last, Player)
    return last

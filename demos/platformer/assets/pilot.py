"""A bot for `--autoplay`: it runs right, jumps what is in the way, and slashes what comes near."""

import game
import player
from enemies import Enemy, Spikes
from game import Button
from world import HEIGHT, TILE, world


def tap(button: Button) -> list[Button]:
    return [] if game.held(button) else [button]


def is_safe(x: float, y: float) -> bool:
    """Whether there is ground under a point, with no spikes on it."""
    if any(isinstance(thing, Spikes) and abs(thing.home[0] - x) < 12 for thing in world.things):
        return False
    return any(game.tile_at(x, depth) in "#=" for depth in range(int(y) + 2, HEIGHT, TILE))


def buttons() -> list[Button]:
    if world.screen in ("won", "lost") and world.steps_on_screen > 30:
        game.quit()
    if world.screen != "playing":
        return tap("Jump") if world.screen == "title" and world.steps_on_screen > 20 else []
    body = player.current().body
    x, y = body.x, body.y
    foes = [it.body.x - x for it in world.things if isinstance(it, Enemy) and abs(it.body.y - y + 4) < 20]
    held = tap("Attack") if any(-8 < gap < 32 for gap in foes) else []
    if body.grounded:
        if any(0 < gap < 32 for gap in foes):
            return held
        at_edge = game.tile_at(x + 3, y + 2) not in "#=" and not is_safe(x + 3, y)
        if at_edge or game.tile_at(x + 16, y - 4) == "#" or not is_safe(x + 6, y):
            held += tap("Jump")
    elif body.vy < 0:
        held.append("Jump")
    elif is_safe(x, y) and not is_safe(x + 22, y):
        return held
    return [*held, "Right"]

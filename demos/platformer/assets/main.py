"""Rust calls `start` once, `update` sixty times a second, and `draw` for each picture."""

import game
import levels
import player
from world import HEARTS, HEIGHT, STEP, WIDTH, Thing, world

# How many steps a message ignores buttons, which are still being hammered.
HUSH = 40


def start() -> None:
    levels.enter(0)
    world.screen = "title"


def update() -> None:
    world.steps_on_screen += 1
    world.shake *= 0.85
    if world.screen == "playing":
        play()
    else:
        follow_menu()
    for spark in world.sparks:
        spark.x, spark.y = spark.x + spark.vx * STEP, spark.y + spark.vy * STEP
        spark.vy, spark.steps = spark.vy + 5, spark.steps - 1
    world.sparks = [spark for spark in world.sparks if spark.steps > 0]


def nearby() -> list[Thing]:
    return [thing for thing in world.things if -40 < thing.body.x - world.camera < WIDTH + 40]


def play() -> None:
    hero = player.current()
    if game.pressed("Pause"):
        world.show("paused")
        return
    # A press ends the pause of a hit, so that none is lost in it.
    world.frozen = 0 if game.pressed("Jump") or game.pressed("Attack") else max(world.frozen - 1, 0)
    if world.frozen:
        return
    for thing in [hero, *(thing for thing in nearby() if thing is not hero)]:
        thing.age, thing.flash = thing.age + 1, max(thing.flash - 1, 0)
        thing.update()
        if hero.is_slashing() and game.overlap(hero.blade, thing.body):
            thing.strike()
        if not thing.gone and game.overlap(hero.body, thing.body):
            thing.touch()
        if thing.gone:
            world.things.remove(thing)
            game.despawn(thing.body)
    aim = hero.body.x + hero.facing * 24 - WIDTH / 2
    world.camera += (max(0, min(aim, levels.LEVELS[world.level].width() - WIDTH)) - world.camera) / 10


def follow_menu() -> None:
    if world.screen == "paused":
        if game.pressed("Pause") or game.pressed("Jump"):
            world.show("playing")
    elif world.screen == "title":
        if game.pressed("Jump"):
            world.show("playing")
    elif world.screen == "cleared":
        if world.steps_on_screen < 100:
            return
        world.banked = world.gems
        if world.level + 1 < len(levels.LEVELS):
            levels.enter(world.level + 1)
        else:
            world.show("won")
    elif world.steps_on_screen > HUSH and game.pressed("Jump"):
        if world.screen == "won":
            world.level = world.banked = 0
        levels.enter(world.level)


def draw() -> None:
    level = levels.LEVELS[world.level]
    scroll = round(max(world.camera + world.shake * (world.steps_on_screen % 3 - 1), 0))
    game.scenery(level.theme, scroll, 0)
    for thing in nearby():
        thing.draw(scroll)
    for spark in world.sparks:
        game.dot(spark.x - scroll, spark.y, spark.ink)
    if world.screen == "title":
        banner("EMBER RUN", "CARRY THE LAST FLAME TO THREE BEACONS", "JUMP TO BEGIN")
        game.text("RUN: A D   JUMP: SPACE   SLASH: J   PAUSE: P", WIDTH / 2, 214, 1, "w")
        return
    for heart in range(HEARTS):
        game.sprite("heart", 12 + heart * 12, 15, int(heart >= world.hearts), False, False)
    game.sprite("gem", WIDTH - 40, 17, 0, False, False)
    game.text(f"{world.gems:02}", WIDTH - 20, 11, 2, "w")
    if world.screen == "paused":
        banner("PAUSED", level.name, "JUMP TO GO ON")
    elif world.screen == "lost":
        banner("THE FLAME IS OUT", level.name, "JUMP TO TRY AGAIN")
    elif world.screen == "won":
        total = sum(each.plan.count("*") for each in levels.LEVELS)
        banner("THE BEACONS BURN", f"{world.gems} OF {total} GEMS", "JUMP TO PLAY AGAIN", top=126)
    elif world.screen == "cleared":
        game.text("BEACON LIT!", WIDTH / 2, 56, 3, "y")
    elif player.current().age < 120:
        game.text(level.name, WIDTH / 2, 40, 2, "w")
    if world.screen == "playing" and player.current().age < 20:
        game.shade(0, HEIGHT, 1 - player.current().age / 20)


def banner(title: str, line: str, prompt: str, top: int = 30) -> None:
    game.shade(top, 84, 0.7)
    game.text(title, WIDTH / 2, top + 26, 5, "o")
    game.text(title, WIDTH / 2, top + 24, 5, "y")
    game.text(line, WIDTH / 2, top + 52, 1, "w")
    game.text(prompt, WIDTH / 2, top + 70, 2, "w" if world.steps_on_screen // 30 % 2 else "y")


def report() -> dict[str, object]:
    """The `state` of `--report`."""
    body = player.current().body
    return {
        "outcome": world.screen if world.screen in ("won", "lost") else "playing",
        "screen": world.screen,
        "level": world.level + 1,
        "hearts": world.hearts,
        "gems": world.gems,
        "player": {"x": body.x, "y": body.y, "vy": body.vy, "grounded": body.grounded},
    }

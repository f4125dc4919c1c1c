"""Fetch coins from the cave, and buy the smith's lantern. It has scripts, two levels, a dialogue, a shop and a pack.

One or two can play, and it can be saved at any moment, in the middle of a conversation too.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from PIL import Image, ImageDraw

from engine import (
    Actions,
    Camera,
    Entity,
    Game,
    Model,
    Outcome,
    Plugin,
    System,
    Transform,
    World,
    math3d,
    script,
    system,
)
from engine.animation import AnimationPlugin, Animator, Tween, TweenPlugin, blended, clip_end, tween_end
from engine.content import Phrase, register_image
from engine.ecs import Events, With
from engine.input import Players
from engine.levels import CarriedOver, LevelPlugin, change_level
from engine.physics import Character, PersonCameraPlugin, Physics, ThirdPersonCamera
from engine.scripts import Answer, Dialogue, ScriptHandle, first_of, next_event, say, until, wait
from engine.ui import Button, Canvas, DialogueBox, Grid, Panel, RichText, Slot, widgets

PRICES = {"apple": 1, "key": 2, "lantern": 4}
SLOTS, REACH, SPEED = 8, 2.2, 5.0
ON_FOOT = blended({"Idle": 0, "Walk": 1.4, "Run": 4})


@dataclass
class Hero:
    player: int
    coins: int = 2
    pack: list[str] = field(default_factory=lambda: [""] * SLOTS)
    is_shopping: bool = False
    talk: ScriptHandle = field(default_factory=ScriptHandle)


@dataclass
class Smith:
    has_met: bool = False


@dataclass
class Lever:
    opens: Entity
    is_pulled: bool = False


@dataclass
class Door:
    to: str
    at: str


@dataclass
class Coin:
    pass


# Commands. Any values may arrive in them, so the systems check those.


@dataclass
class Buy:
    thing: str
    player: int = 1


@dataclass
class LeaveShop:
    player: int = 1


@dataclass
class Swap:
    first: int
    second: int
    player: int = 1


@script
async def talking(world: World, smith: Entity, hero: Hero) -> None:
    if not world.get(smith, Smith).has_met:
        world.get(smith, Smith).has_met = True
        animator = world.get(smith, Animator)
        animator.play("Wave", loop=False)
        await say("Smith", "A traveller! You will want a [color=gold]lantern[/color].", player=hero.player)
        await clip_end(smith)
        animator.play("Idle")
    choices = ["Show me your wares.", "Where can I find coins?", "Goodbye."]
    while (choice := await say("Smith", "What will it be?", choices, player=hero.player)) == 1:
        await say("Smith", "In the [b]cave[/b] behind me. Be quick: its gate does not stay open.", player=hero.player)
    if choice == 0:
        try:
            hero.is_shopping = True
            await first_of(next_event(LeaveShop, player=hero.player), until(lambda: "lantern" in hero.pack))
        finally:  # as when the other player leaves the village, and takes both along
            hero.is_shopping = False
    if "lantern" in hero.pack:
        await say("Smith", "May it light your road. [icon=lantern]", player=hero.player)
        world.set_resource(Outcome("The lantern is yours", won=True, score=world.time, is_time=True))


@script
async def opening(world: World, lever: Lever) -> None:
    lever.is_pulled = True
    for rise in (-2.2, 2.2):
        world.add(lever.opens, Tween("Transform.position[1]", rise, seconds=0.8, easing="in_out_sine", relative=True))
        await tween_end(lever.opens)
        if rise < 0:
            await wait(6)
            await until(lambda: all(pose.position[2] > -3 for _, (_, pose) in world.query(Hero, Transform)))
    lever.is_pulled = False


def within_reach(world: World, pose: Transform, cls: type, reach: float = REACH) -> list[int]:
    found: list[int] = world.entities(cls, Transform).tolist()
    return [one for one in found if math3d.length(world.get(one, Transform).position - pose.position) < reach]


@system(phase="input")
def walking(hero: With[Hero], pose: Transform, walker: Character, animator: Animator, actions: Actions) -> None:
    own = actions.player(hero.player)
    walker.move = math3d.clamp_length((own.axis("left", "right"), 0, own.axis("forward", "back")), 1) * SPEED
    animator.blend = math3d.length(walker.move)
    if animator.blend > 0.5:
        pose.rotation = math3d.slerp(pose.rotation, math3d.euler(math3d.bearing(walker.move)), 0.25)


@system
def using(hero: Hero, pose: Transform, actions: Actions, world: World) -> None:
    for coin in within_reach(world, pose, Coin, reach=1.0):
        world.remove(coin, Coin)
        world.despawn(coin)
        hero.coins += 1
    for entity in within_reach(world, pose, Door, reach=1.8):
        for _, other in world.each(Hero):
            other.talk.stop(world)
        door = world.get(entity, Door)
        change_level(world, door.to, at=door.at)
    if actions.player(hero.player).pressed("use") and not hero.talk.is_running(world):
        for smith in within_reach(world, pose, Smith):
            hero.talk = world.start(talking, smith, hero)
        for entity in within_reach(world, pose, Lever):
            if not world.get(entity, Lever).is_pulled:
                world.start(opening, world.get(entity, Lever), owner=entity)


@system
def trading(hero: Hero, purchases: Events[Buy], swaps: Events[Swap]) -> None:
    for buy in purchases:
        can_pay = buy.thing in PRICES and PRICES[buy.thing] <= hero.coins
        if buy.player == hero.player and hero.is_shopping and can_pay and "" in hero.pack:
            hero.coins -= PRICES[buy.thing]
            hero.pack[hero.pack.index("")] = buy.thing
    for swap in swaps:
        if swap.player == hero.player and 0 <= swap.first < SLOTS and 0 <= swap.second < SLOTS:
            hero.pack[swap.first], hero.pack[swap.second] = hero.pack[swap.second], hero.pack[swap.first]


def draw_icons() -> None:
    pictures = {name: Image.new("RGBA", (96, 96)) for name in PRICES}
    apple, key, lantern = map(ImageDraw.Draw, pictures.values())
    apple.ellipse((14, 24, 82, 90), "#d8433b")
    apple.line((48, 30, 56, 6), "#5c8a3a", 8)
    key.ellipse((6, 28, 46, 68), outline="#c9d2dc", width=9)
    key.line((44, 48, 86, 48, 86, 70), "#c9d2dc", 9)
    lantern.arc((30, 4, 66, 44), 180, 360, "#9a8468", 6)
    lantern.rounded_rectangle((22, 24, 74, 92), 10, "#ffd75e", "#9a8468", 7)
    for name, picture in pictures.items():
        register_image(name, picture)


class Shop(Panel):
    """It shows for as long as the world says that this player is shopping."""

    keeps_focus = True

    def __init__(self, game: "Village") -> None:
        self.game = game
        self.wares = {
            name: Button(f"{name.title()}: {price}", partial(game.app.send, Buy(name)), icon=name)
            for name, price in PRICES.items()
        }
        leave = Button("That is all", partial(game.app.send, LeaveShop()))
        super().__init__(*self.wares.values(), leave, title="The smith's wares", anchor="right", width=280)

    def refresh(self) -> None:
        self.visible = self.game.hero.is_shopping
        for name, button in self.wares.items():
            lacking = PRICES[name] - self.game.hero.coins
            advice = Phrase("You need {count} more coins.", one="You need one more coin.", count=lacking)
            button.enabled = lacking <= 0
            button.tooltip = "" if button.enabled else advice


class Village(Game):
    name, title = "village", "The Lantern"
    asset_folders = [Path(__file__).parent / "assets"]
    commands = [Answer, Buy, LeaveShop, Swap]
    max_players = 2

    def load(self) -> None:
        draw_icons()

    def setup(self, world: World) -> None:
        players = world.find_resource(Players)
        for number, tint in enumerate(["white", "#9fd0ff"][: len(players.names) if players else 1], 1):
            robot = Model("examples/robot.glb", tint), Animator(ON_FOOT), Character(radius=0.35, height=1.5)
            hero = world.spawn(Transform(), *robot, Hero(number), CarriedOver())
            follow = ThirdPersonCamera(hero, pitch=-0.5, distance=9)
            world.spawn(Transform(), Camera(fov=50, player=number), follow, CarriedOver())
        change_level(world, "village/village.toml", at="square")

    def plugins(self) -> list[Plugin | System]:
        levels = LevelPlugin(components=[Smith, Lever, Door, Coin])
        return [levels, Physics(), AnimationPlugin(), TweenPlugin(), PersonCameraPlugin(), walking, using, trading]

    @property
    def hero(self) -> Hero:
        """That of the player at this screen."""
        return next((hero for _, hero in self.app.world.each(Hero) if hero.player == self.app.player), Hero(0))

    def panels(self) -> list[Panel]:
        def slot(n: int) -> Slot:
            return Slot(
                lambda: self.hero.pack[n].title(),
                icon=lambda: self.hero.pack[n],
                payload=n,
                dropped=lambda other: self.app.send(Swap(other, n)),
            )

        hint = RichText("Drag a thing to move it, or press [b]Space[/b].", size=15)
        self.pack = Panel(Grid(*map(slot, range(SLOTS)), columns=4), hint, title="Pack", anchor="left", width=300)
        self.pack.visible, self.pack.keeps_focus = False, True
        return [self.pack, Shop(self), DialogueBox(self.app)]

    def shortcuts(self) -> dict[str, Callable[[], object]]:
        def toggle_the_pack() -> None:
            self.pack.visible = not self.pack.visible

        return {"pack": toggle_the_pack}

    def context(self, world: World) -> str:
        dialogue = world.find_resource(Dialogue)
        is_spoken_to = dialogue is not None and dialogue.line_for(self.app.player) is not None
        return "" if is_spoken_to or self.hero.is_shopping or self.pack.visible else "walking"

    def hud(self, canvas: Canvas, world: World) -> None:
        widgets.panel(canvas, corner := canvas.area.place("top left", 110, 72))
        widgets.readout(canvas, "Coins", str(self.hero.coins), corner.at("top left", 16, 12))
        heroes = world.query(Hero, Transform)
        purses = [hero.coins / PRICES["lantern"] for _, (hero, _) in heroes]
        widgets.bars_over(canvas, [pose.position + (0, 1.9, 0) for _, (_, pose) in heroes], purses, "gold")
        if self.context(world):
            keys = [("forward left back right", "Walk"), ("use", "Talk or use"), ("pack", "Pack")]
            widgets.hints(canvas, keys, canvas.area.at("bottom"), "bottom", plate=True)


if __name__ == "__main__":
    Village().main()

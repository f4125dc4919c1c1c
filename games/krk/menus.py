"""The opening, the main menu, and the scenes that run behind them."""

import re
from functools import cache, partial

import numpy as np

from engine import Body, Camera, Model, Transform, World, math3d
from engine.physics import MovementPlugin
from engine.scene import Environment, Sprite
from engine.ui import Box, Canvas, Credits, Item, Menu, Pages, Screen, Teletype, widgets
from games.krk.match import KrkMatch
from games.krk.tournament.ending import Coronation

MUSIC = "krk/opening.ogg"


def _stage(environment: Environment) -> World:
    world = World(max_entities=1024)
    world.set_resource(environment)
    world.add_plugins(MovementPlugin())
    world.spawn(Transform(), Camera(35))
    return world


def _orbit() -> World:
    night = "#05040a"
    world = _stage(Environment((-0.7, 0.4, 0.5), "#ffe6c4", 1.3, 0, 0, "#302438", "#181020", night, night, night))
    world.spawn(Transform((11, -2, -60), scale=12.5), Model("krk/globe.glb"), Body(spin=(0, 0.07, 0)))
    world.spawn(Transform((12.1, -2.2, -66)), Sprite("blob", 42, "#ff6a3c90", blend="add"))
    stars = world.rng.uniform((-260, -100, -300), (260, 100, -300), (700, 3))
    sizes = (0.9 + 2.4 * math3d.power(world.rng.random((len(stars), 1)), 6)) * np.ones(2)
    world.spawn_batch(len(stars), Transform(stars), Sprite("glow", sizes, glow=1, blend="add"))
    return world


def opening(game: KrkMatch, page: int = 0, orbit: World | None = None) -> Screen:
    pages, orbit = game.data.words.opening, orbit or _orbit()
    if page == len(pages):
        return title(game)
    screen = Teletype(pages[page], lambda: turn(), color=game.theme.accent, rate=80, backdrop=orbit, music=MUSIC)

    def turn() -> None:
        skipped = screen.age < len(screen.text) / screen.rate
        if not game.app.screens.fading:
            game.app.screens.replace(opening(game, len(pages) if skipped else page + 1, orbit))

    return screen


def title(game: KrkMatch) -> Menu:
    app, words = game.app, game.data.words

    def match(label: str, endless: bool, hint: str) -> Item:
        def play() -> None:
            game.options.endless = endless
            app.play()

        return Item(label, play, lambda: hint + best(game.handicap.table(label.lower())))

    @cache
    def best(table: str) -> str:
        score = app.best(table)
        return f" Best score: {score:,.0f}." if score else ""

    def rules() -> None:
        def key(found: re.Match[str]) -> str:
            return app.controls.hint(found[1]) if found[1] in app.controls.bindings else found[0]

        app.screens.push(Pages("Rules", [(head, re.sub(r"{(\w+)}", key, text)) for head, text in words.rules]))

    *under_way, new = app.campaign.items()
    about = f"The tournament: {len(game.tournament.rules.bouts)} bouts. It saves itself after each."
    new.hint = lambda: about + best(game.handicap.table("tournament"))
    items = [
        *under_way,
        new,
        match("Challenge", False, f"Win the trial: {len(game.data.match.waves)} waves."),
        match("Endless", True, "The waves never stop."),
        *app.saves.load_items(),
        app.network_item(),
        Item("Select Mech", lambda: app.screens.push(Hangar(game)), lambda: f"You fly the {game.mech.label}."),
        app.difficulty_item(),
        Item("Rules", rules),
        *app.settings_items(),
        app.credits_item(),
        Item("Leave Planet", lambda: app.screens.push(Credits(game.title, words.credits, app.quit))),
    ]
    return Menu("Kill or\nBe Killed", items, "Centari Alpha 3", backdrop=game.duel(), music=MUSIC)


def ending(game: KrkMatch) -> Screen | None:
    def roll() -> None:
        if not game.app.screens.fading:
            game.app.screens.replace(Credits(game.title, game.credits))

    stage = game.stage()
    return Coronation(stage, roll, MUSIC) if stage else None


class Hangar(Menu):
    """Turns the selected mech in wireframe, over its figures."""

    def __init__(self, game: KrkMatch) -> None:
        self.game, self.mechs, night = game, list(game.data.mechs.values()), "#04100e"
        items = [Item(mech.label, partial(self._take, name), mech.about) for name, mech in game.data.mechs.items()]
        world = _stage(Environment(zenith=night, horizon=night, nadir=night))
        super().__init__("Select Mech", items, backdrop=world, aside=self._figures)
        tilt = math3d.euler(pitch=0.45)
        turn = math3d.multiply(tilt, math3d.euler(2.4))
        # A dark copy just behind the wires hides those on the far side.
        self.models = Model(game.mech.model, game.theme.accent, 0.6, wireframe=True), Model(game.mech.model, "#123428")
        for model, depth in zip(self.models, (1.0, 1.004)):
            pose = Transform(np.multiply((10, 2.5, -55), depth), turn, depth)
            world.spawn(pose, model, Body(spin=math3d.up(tilt) * 0.8))
        self.selected = self.mechs.index(game.mech)

    def select(self, index: int) -> None:
        super().select(index)
        for model in self.models:
            model.mesh = self.mechs[self.selected].model

    def _take(self, name: str) -> None:
        self.game.options.mech = name
        self.game.app.save_settings()
        self.stack.pop()

    def _figures(self, canvas: Canvas, room: Box) -> None:
        for label, field, box in zip(
            ("Speed", "Turning", "Shield"),
            ("top_speed", "turn_rate", "shield"),
            room.place("bottom", 330, 90).rows(3, 33),
        ):
            values = [getattr(mech, field) for mech in self.mechs]
            widgets.bar(canvas, box, values[self.selected] / (max(values) or 1), label=label)

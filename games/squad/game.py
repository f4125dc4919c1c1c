"""The wiring: flags, plugins, and menus."""

from argparse import ArgumentParser, Namespace
from types import SimpleNamespace

from engine import Game, Plugin, System, World
from engine.ai import FlockPlugin, SteeringPlugin
from engine.app import Bot
from engine.collision import SolidPlugin
from engine.kits.combat import (
    FormationPlugin,
    GunnerPlugin,
    TargetPlugin,
    WeaponPlugin,
)
from engine.kits.flight import FlightPilotPlugin
from engine.runner import default_plugins
from engine.scene import CameraRigPlugin, OrbitCamera
from engine.ui import Canvas, Item, Menu, Pages, Screen, Theme, choice
from games.squad import bot, hud
from games.squad.data import MAX_SHIPS, SQUAD_SIZE, Data, Options
from games.squad.fleet import Command, Squad, announce, commands, deploy, give_order
from games.squad.helm import HelmSystem
from games.squad.rules import ReliefSystem, ScoreSystem
from games.squad.tactics import TacticsSystem, keep_on_leader

_LARGE = 300  # ships a side; above this, pilots decide and fire on alternate ticks
_FLEETS = {f"{ships:,} a side": ships for ships in (45, 135, 270, 500, 1000, MAX_SHIPS)}
_LENGTHS = {"3 minutes": 3, "5 minutes": 5, "10 minutes": 10, "No end": 0}


class SquadCommander(Game):
    name, title = "squad", "Squad Commander"
    theme = Theme(accent="#b98cff", dim="#b4bdd4", panel="#080a1cc4")
    music = "squad/battle.ogg"
    counters = ("shots", "kills", "losses", "score")
    options = Options()
    remembered = ("minutes", "assist", "mouse")
    max_players = 2

    def arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--ships", type=int, metavar="N", help=f"start a battle of 1 to {MAX_SHIPS:,} ships a side")
        parser.add_argument("--minutes", type=int, metavar="N", help="the length of a round; 0 for no end (default 3)")

    def configure(self, flags: Namespace) -> None:
        flags.play |= flags.ships is not None

    def load(self) -> None:
        self.data = Data(self.effects)

    def setup(self, world: World) -> None:
        deploy(world, self.data, self.options)
        for command, color in zip(commands(world), ("red", "blue")):
            announce(world, f"Destroy the {color} ships: aim at the diamond", command)

    def plugins(self) -> list[Plugin | System]:
        data, pace = self.data, 1 if self.options.ships <= _LARGE else 2
        return [
            TargetPlugin().paced(3),
            GunnerPlugin(data.weapons),
            WeaponPlugin(data.weapons).paced(pace),
            FormationPlugin(data.formations).paced(pace, phase=1),
            SteeringPlugin().paced(pace, phase=1),
            FlockPlugin().paced(pace, phase=1),
            FlightPilotPlugin(),
            SolidPlugin(),
            CameraRigPlugin(),
            TacticsSystem(data).paced(pace),
            HelmSystem(data),
            ScoreSystem(data, self.options),
            ReliefSystem(data),
            keep_on_leader,
        ]

    def bot(self) -> Bot:
        return bot.play

    def bot_for(self, player: int) -> Bot:
        return lambda world: bot.play(world, player - 1)

    def hud(self, canvas: Canvas, world: World) -> None:
        hud.draw(canvas, world, self.data, self.app.player - 1)

    def title_screen(self) -> Screen:
        fleet = SimpleNamespace(ships=self.options.ships if self.options.ships > SQUAD_SIZE else 270)

        def play(ships: int) -> None:
            self.options.ships = ships
            self.app.play()

        items = [
            Item("Skirmish", lambda: play(SQUAD_SIZE), "You and four pairs of fighters, against the same."),
            Item("Fleet battle", lambda: play(fleet.ships), "Many squads a side. Your orders go to all of yours."),
            choice("Fleet size", fleet, "ships", _FLEETS, "The largest fleets need a graphics card."),
            self.app.network_item(),
            Item("Briefing", lambda: self.app.screens.push(Pages("Briefing", self.data.battle.briefing))),
            *self.app.settings_items(),
            Item("Quit", self.app.quit),
        ]
        return Menu("Squad\nCommander", items, backdrop=self._backdrop(), music="squad/title.ogg")

    def lobby_items(self) -> list[Item]:
        sizes = {f"{ships} a side": ships for ships in (SQUAD_SIZE, 45, 135)}
        return [choice("Fleet size", self.options, "ships", sizes), choice("Round", self.options, "minutes", _LENGTHS)]

    def option_items(self) -> list[Item]:
        def switch(label: str, field: str, hint: str) -> Item:
            return choice(label, self.options, field, hint=f"{hint} This is how a round starts.")

        return [
            choice("Round", self.options, "minutes", _LENGTHS, "How long the next one lasts."),
            switch("Flight assist", "assist", "Cancels drift and holds a cruising speed."),
            switch("Mouse flight", "mouse", "The nose follows the pointer."),
        ]

    def _backdrop(self) -> World:
        """A battle that nobody flies in, seen from the side."""
        world = World(3, self.max_entities)
        deploy(world, self.data, Options(ships=135, minutes=0))
        world.add(world.resource(Command).camera, OrbitCamera(0, 290, 0.3, -0.12, 0.1, 0.03))
        give_order(world, self.data, world.entities(Squad), "envelop")
        world.add_plugins(*self.plugins(), defaults=default_plugins())
        for _ in range(130):  # until the fleets are in view
            world.step()
        return world

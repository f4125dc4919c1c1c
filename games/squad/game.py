"""The wiring: flags, plugins, and menus."""

from argparse import ArgumentParser, Namespace
from collections.abc import Callable
from functools import partial
from types import SimpleNamespace

from engine import EngineError, Game, Plugin, System, World
from engine.app import Bot
from engine.input import Players
from engine.kits.combat import Target
from engine.runner import default_plugins
from engine.scene import CameraRigPlugin, OrbitCamera
from engine.ui import Canvas, Item, Menu, Pages, Screen, Theme, choice
from games.squad import campaign, hud, missions
from games.squad.bot import Player
from games.squad.briefing import mission_briefing
from games.squad.commander import command_enemies
from games.squad.data import MAX_SHIPS, Data, Options, require
from games.squad.field import deploy
from games.squad.fleet import ALLIES, Command, EnemyArmour, Squad, announce, commands, give_order, led_squads, player_of
from games.squad.helm import lay_sights, take_helm
from games.squad.mission_data import SQUAD_SIZE, Progress
from games.squad.modes import obey_players, stretch_clock
from games.squad.rules import call_result, keep_score, relief_systems, revive_squads, score_table
from games.squad.vessels import training_guns, wreck_vessels
from games.squad.wiring import battle_systems

_FLEETS = {f"{ships:,} a side": ships for ships in (45, 135, 270, 500, 1000, 2000, 5000, MAX_SHIPS)}
_LENGTHS = {"3 minutes": 3, "5 minutes": 5, "10 minutes": 10, "No end": 0}
_DANGER = 600.0  # metres: with an enemy this near, the battle music plays
_ENDING = """The last of their carriers burns, and the lanes are open again.

The pilots who came through with you will tell of it for years, and of the orders that brought them home."""


class SquadCommander(Game):
    name, title = "squad", "Squad Commander"
    theme = Theme(accent="#b98cff", dim="#b4bdd4", panel="#080a1cc4")
    music = "squad/battle.ogg"
    counters = ("shots", "kills", "losses", "score")
    options = Options()
    remembered = ("minutes", "assist", "mouse", "difficulty")
    max_players = 2
    max_entities = 1 << 16  # two of the largest fleets, and their shots
    named_saves = True
    lesson_place, lesson_offset = "top", (0, 104)
    credits = [
        ("Squad Commander, 1999", "Will Buck\nErika Chuang\nYu Ping Hu"),
        ("They were inspired by", "Homeworld\nEnder's Game, by Orson Scott Card\nBabylon 5"),
        ("This version", "Made with Centari, from their write-up"),
    ]

    def arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--ships", type=int, metavar="N", help=f"start a battle of 1 to {MAX_SHIPS:,} ships a side")
        parser.add_argument("--minutes", type=int, metavar="N", help="the length of a round; 0 for no end (default 3)")
        parser.add_argument("--mission", metavar="NAME", help="fly one mission of missions.toml by itself")

    def configure(self, flags: Namespace) -> None:
        flags.play |= flags.ships is not None or flags.mission is not None

    def load(self) -> None:
        self.data = Data(self.effects)

    @property
    def _mission(self) -> str:
        """The name of the one that the options ask for, or "" for a skirmish or a fleet battle."""
        progress = self.options.progress
        return campaign.mission_name(self.data, progress) if progress else self.options.mission

    def setup(self, world: World) -> None:
        data, options = self.data, self.options
        if not Players.of(world):
            world.set_resource(EnemyArmour(data.levels[options.difficulty].hulls))
        if name := self._mission:
            require(name, data.missions, "--mission")
            if Players.of(world):
                raise EngineError("a mission is for one player, so it cannot be hosted")
            wings = campaign.force(data, options.progress) if options.progress else data.missions[name].force
            missions.begin(world, data, options, name, wings)
            return
        deploy(world, data, options)
        for command, color in zip(commands(world), ("red", "blue")):
            announce(world, f"Destroy the {color} ships: aim at the diamond", command)

    def plugins(self) -> list[Plugin | System]:
        data, options = self.data, self.options
        if self._mission:
            rules = missions.mission_systems(data, options)
        else:
            table = score_table(f"{options.ships} a side, {options.minutes} min", options)
            rules = [
                call_result.given(table=table),
                revive_squads.given(data=data),
                *relief_systems(data),
            ]
        if self._mission or options.ships > SQUAD_SIZE:
            rules += [training_guns, wreck_vessels]
        return [
            *battle_systems(data, 0 if self._mission else options.ships),
            CameraRigPlugin(),
            obey_players.given(data=data),
            stretch_clock,
            take_helm,
            lay_sights.paced(12),
            keep_score.given(data=data),
            command_enemies.given(data=data, level=data.levels[options.difficulty]).paced(15),
            *rules,
        ]

    def bot(self) -> Bot:
        return Player(self.data)

    def bot_for(self, player: int) -> Bot:
        return Player(self.data, player - 1)

    def new_campaign(self) -> Progress:
        return campaign.first_stage(self.data)

    def after_stage(self, world: World) -> Progress | None:
        return campaign.after_stage(self.data, self.options.progress or Progress(), world)

    def progress_label(self) -> str:
        return f"Mission {list(self.data.missions).index(self._mission) + 1}: {self.data.missions[self._mission].title}"

    def briefing(self, start: Callable[[], object]) -> Screen:
        return mission_briefing(self.data, self._mission, self.options.progress, start)

    def ending(self) -> Screen:
        return Pages("The end", [("The war is won", _ENDING)])

    def music_for(self, world: World) -> str:
        ship = player_of(world, self.app.player - 1)
        calm = world.alive(ship) and world.get(ship, Target).distance > _DANGER
        return "squad/calm.ogg" if calm else self.music

    def lesson_fits(self, name: str, world: World) -> bool:
        mode = world.resource(Command).mode
        if name in ("select", "send", "time"):
            return mode == "tactical"
        if mode != "flight" or not world.alive(player_of(world)):
            return False
        return name not in ("tactical", "my_target") or len(led_squads(world, ALLIES)) > 1

    def hud(self, canvas: Canvas, world: World) -> None:
        hud.draw(canvas, world, self.data, self.data.levels[self.options.difficulty], self.app.player - 1)

    def title_screen(self) -> Screen:
        self.options.mission = ""
        items = [
            *self.app.campaign.items(),
            Item("Skirmish", partial(self._play, SQUAD_SIZE), "You and four pairs of fighters, against the same."),
            Item(
                "Fleet battle", lambda: self.app.screens.push(self._fleet_menu()), "Many squads a side, and carriers."
            ),
            Item("Missions", lambda: self.app.screens.push(self._mission_menu()), "Fly any one by itself."),
            *self.app.saves.load_items(),
            self.app.difficulty_item(),
            self.app.network_item(),
            Item("Briefing", lambda: self.app.screens.push(Pages("Briefing", self.data.battle.briefing))),
            *self.app.settings_items(),
            self.app.credits_item(),
            Item("Quit", self.app.quit),
        ]
        return Menu("Squad\nCommander", items, backdrop=self._backdrop(), music="squad/title.ogg")

    def _play(self, ships: int, mission: str = "") -> None:
        self.options.ships = ships
        self.options.mission = mission
        self.options.progress = None
        self.app.play()

    def _fleet_menu(self) -> Menu:
        fleet = SimpleNamespace(ships=self.options.ships if self.options.ships > SQUAD_SIZE else 135)
        items = [
            Item(
                "Launch", lambda: self._play(fleet.ships), "Lost squads are replaced for as long as a carrier is left."
            ),
            choice("Fleet size", fleet, "ships", _FLEETS, "The largest fleets need a graphics card."),
            choice("Round", self.options, "minutes", _LENGTHS),
        ]
        return Menu("Fleet battle", items)

    def _mission_menu(self) -> Menu:
        def brief(name: str) -> None:
            self.app.screens.push(mission_briefing(self.data, name, None, partial(self._play, SQUAD_SIZE, name)))

        plans = self.data.missions.items()
        return Menu("Missions", [Item(plan.title, partial(brief, name), plan.aims[0].text) for name, plan in plans])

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
        world = World(3, 1 << 12)
        deploy(world, self.data, Options(ships=135, minutes=0))
        world.add(world.resource(Command).camera, OrbitCamera(0, 430, 0.3, -0.12, 0.1, 0.03))
        give_order(world, self.data, world.entities(Squad), "envelop")
        parts = [
            *battle_systems(self.data, 135),
            CameraRigPlugin(),
            *relief_systems(self.data),
            take_helm,
            training_guns,
        ]
        world.add_plugins(*parts, defaults=default_plugins())
        for _ in range(130):  # until the fleets are in view
            world.step()
        return world

"""The wiring: flags, plugins, and menus."""

from argparse import ArgumentParser, Namespace
from collections.abc import Callable
from functools import partial
from types import SimpleNamespace

from engine import EngineError, Game, Plugin, System, World
from engine.app import Bot
from engine.input import Players
from engine.kits.combat import Target
from engine.scene import CameraRigPlugin
from engine.ui import Canvas, Item, Menu, Pages, Screen, Theme, choice
from games.squad import backdrops, campaign, hud, missions
from games.squad.bot import Player
from games.squad.briefing import mission_briefing
from games.squad.commander import STRIKING_RANGE, command_enemies
from games.squad.data import MAX_SHIPS, Data, Options, require
from games.squad.field import deploy
from games.squad.fleet import ALLIES, Command, EnemyArmour, Squad, announce, commands, led_squads, player_of
from games.squad.helm import lay_sights, take_helm
from games.squad.looks import register_looming
from games.squad.menus import Homecoming, Letterbox
from games.squad.mission_data import SQUAD_SIZE, Progress
from games.squad.modes import obey_players, stretch_clock
from games.squad.rules import call_result, keep_score, relief_systems, revive_squads, score_table
from games.squad.vessels import training_guns, wreck_vessels
from games.squad.wiring import battle_systems

_FLEETS = {f"{ships:,} a side": ships for ships in (45, 135, 270, 500, 1000, 2000, 5000, MAX_SHIPS)}
_LENGTHS = {"3 minutes": 3, "5 minutes": 5, "10 minutes": 10, "No end": 0}
_DANGER = 600.0  # metres: with an enemy this near, the battle music plays
_LOW_CHARGE = 0.25


class SquadCommander(Game):
    name, title = "squad", "Squad Commander"
    theme = Theme(
        accent="#c4a4ff",
        dim="#b4bdd4",
        panel="#050814a8",
        heading_face="squad/title.ttf",
        heading_spacing=0.12,
        radius=2,
    )
    menu_style = Letterbox()
    former_preset = "original"
    music = "squad/battle.ogg"
    counters = ("shots", "kills", "losses", "score")
    options = Options()
    remembered = ("minutes", "assist", "mouse", "difficulty")
    max_players = 2
    max_entities = 1 << 16  # two of the largest fleets, and their shots
    named_saves = True
    lesson_place, lesson_offset = "bottom", (0, -34)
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
        register_looming(self.data)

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
        wings = campaign.force(self.data, self.options.progress or Progress())
        home = next(iter(self.data.missions.values())).sky
        return Homecoming(self.data, wings, backdrops.parade(self.data, wings, home, yaw=0.42, pitch=-0.2))

    def context(self, world: World) -> str | None:
        """In flight the other modes' actions are left out, which keeps replays and packets small.

        The mouse is held only while it steers, since the tactical view needs the pointer.
        """
        seats = commands(world)
        command = seats[min(self.app.player, len(seats)) - 1] if seats else None
        is_flying = command is not None and command.mode == "flight"
        self.app.capture_mouse = is_flying and command is not None and command.mouse
        return "Flight" if is_flying else None

    def music_for(self, world: World) -> str:
        ship = player_of(world, self.app.player - 1)
        calm = world.alive(ship) and world.get(ship, Target).distance > _DANGER
        return "squad/calm.ogg" if calm else self.music

    def lesson_fits(self, name: str, world: World) -> bool:
        command = world.resource(Command)
        if name in ("select", "send", "time"):
            return command.mode == "tactical"
        if command.mode != "flight" or not world.alive(ship := player_of(world)):
            return False
        squad, has_pad = world.get(command.squad, Squad), self.app.controls.device.startswith("pad")
        distance = world.get(ship, Target).distance
        has_others = len(led_squads(world, ALLIES)) > 1
        fits = {
            "mouse": not (command.mouse or has_pad),
            "fire": distance < _DANGER,
            "break": distance < STRIKING_RANGE and squad.charge > 0.9 and not has_pad,
            "regroup": squad.charge < _LOW_CHARGE and not has_pad,
            "order": has_pad,
            "tactical": has_others,
            "my_target": has_others and not has_pad,
        }
        return fits.get(name, True)

    def hud(self, canvas: Canvas, world: World) -> None:
        hud.draw(canvas, world, self.data, self.app.player - 1)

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
        return Menu("Squad\nCommander", items, backdrop=backdrops.battle(self.data), music="squad/title.ogg")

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
            switch("Mouse flight", "mouse", "The mouse turns the nose."),
        ]

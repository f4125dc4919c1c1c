"""The game: its parts wired together, its scenery's meshes, and its menus."""

from collections.abc import Callable
from pathlib import Path

from engine import Game, Plugin, System, World
from engine.animation import AnimationPlugin, TweenPlugin
from engine.app import Bot
from engine.content import register_material, register_mesh
from engine.input import Players
from engine.kits.combat import DamageEffectPlugin, HealthPlugin
from engine.kits.nature import broadleaf, conifer, flower, grass, stone, water
from engine.levels import LevelPlugin
from engine.navigation import NavAgentPlugin
from engine.physics import PersonCameraPlugin, Physics, RagdollPlugin
from engine.scripts import Answer, Dialogue
from engine.ui import Canvas, DialogueBox, Panel, Theme

from .bot import Traveller
from .fighting import Strikable, reeling, staggering, swinging
from .foes import Lair, burning, dying, hunting, slinging
from .heroes import (
    Hero,
    aiming,
    drinking,
    falling,
    gathering,
    is_busy,
    keeping_safe,
    reaching,
    spawn_hero,
    striding,
    walking,
)
from .hud import Shop, draw_hud, hero_of
from .machines import Blade, ColdLamp, Crate, Plate, ResetLever, kindling, resetting, scything, weighing
from .quest import Chest, Pickup, Story, Usable, Waystone
from .story import telling
from .villagers import Buy, LeaveShop, Sheep, Villager, answering, grazing, trading
from .warden import Warden, spreading

IN_LEVELS = [
    Blade,
    Chest,
    ColdLamp,
    Crate,
    Lair,
    Pickup,
    Plate,
    ResetLever,
    Sheep,
    Strikable,
    Usable,
    Villager,
    Warden,
    Waystone,
]


class LakeLight(Game):
    name, title = "adventure", "The Lake Light"
    asset_folders = [Path(__file__).parent / "assets"]
    theme = Theme(text="#fff6e6", accent="#ffc857", panel="#1a1626d0", heading_face="adventure/title.ttf", radius=10)
    music = "adventure/sounds/village.ogg"
    commands = [Answer, Buy, LeaveShop]
    counters = ("foes", "chests", "falls")
    max_players = 2
    max_entities = 2048
    captures_mouse = named_saves = True

    def load(self) -> None:
        register_material("lake", water(foam=0.08))
        register_mesh("pine", conifer())
        register_mesh("oak", broadleaf())
        register_mesh("maple", broadleaf("#a8481e", "#f0b040", seed=1))
        register_mesh("grass", grass(height=0.32))
        register_mesh("reed", grass("#3d4f26", "#b0a060", height=1.2, blades=4))
        register_mesh("daisy", flower())
        register_mesh("stone", stone())

    def setup(self, world: World) -> None:
        world.set_resource(Story())
        for player in Players.of(world) or [1]:
            spawn_hero(world, player)
        world.start(telling)

    def plugins(self) -> list[Plugin | System]:
        bodies = Physics(), NavAgentPlugin(), RagdollPlugin(), PersonCameraPlugin()
        looks = AnimationPlugin(), TweenPlugin(), DamageEffectPlugin()
        heroes = walking, aiming, striding, reaching, gathering, drinking, keeping_safe, falling
        fights = HealthPlugin(), swinging, reeling, staggering, hunting, slinging, burning, dying, spreading
        places = answering, trading, grazing, kindling, weighing, resetting, scything
        return [LevelPlugin(components=IN_LEVELS), *bodies, *looks, *heroes, *fights, *places]

    def panels(self) -> list[Panel]:
        return [Shop(self.app), DialogueBox(self.app, go_on=lambda: f"Continue ({self.app.controls.hint('use')})")]

    def shortcuts(self) -> dict[str, Callable[[], object]]:
        return {"use": self._read_on}

    def _read_on(self) -> None:
        dialogue = self.app.world.find_resource(Dialogue)
        if dialogue and (line := dialogue.line_for(self.app.player)) and not line.choices:
            self.app.send(Answer(line.number))

    def context(self, world: World) -> str:
        return "" if is_busy(world, world.get(hero_of(world, self.app.player), Hero)) else "walking"

    def hud(self, canvas: Canvas, world: World) -> None:
        draw_hud(canvas, world, self.app.player)

    def music_for(self, world: World) -> str:
        return f"adventure/sounds/{world.resource(Story).music}.ogg"

    def bot(self) -> Bot:
        return self.bot_for(1)

    def bot_for(self, player: int) -> Bot:
        return Traveller(player)

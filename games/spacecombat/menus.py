"""The main menu with the scene behind it, the briefing, and the question before quitting."""

from string import Template

import numpy as np

from engine import Camera, Transform, World, math3d
from engine.ai import AvoidancePlugin, lay_route
from engine.app import GameApp
from engine.kits.flight import Cruise, CruisePilotPlugin
from engine.runner import default_plugins
from engine.scene import CameraRigPlugin, OrbitCamera
from engine.ui import Item, Menu, Pages
from games.spacecombat.data import WIRES, Data
from games.spacecombat.dogfight import dogfight_by
from games.spacecombat.spawning import spawn_field, spawn_raider, spawn_ship


def standoff(data: Data) -> World:
    """The player's ship at rest, watching the last wave on patrol before the gate."""
    world, gate = World(4, 4096), np.array(data.mission.gate)
    spawn_field(world, data)
    hero = spawn_ship(world, data.player, gate + (300, -60, 1230), np.array([-0.9, 0.22, -0.35]), 0)
    world.remove(hero, Cruise)
    route = lay_route(world, gate + (0, 0, 260) + math3d.forward(math3d.euler(np.arange(6) * np.pi / 3)) * 380)
    for n, name in enumerate(data.waves[-1].members[:7]):
        kind, start = data.ships[name], world.get(route[n % 6], Transform).position
        ship = spawn_raider(world, data, kind, gate + (40, 20, 240) if kind.large else start, route[(n + 2) % 6])
        if kind.large:
            world.remove(ship, Cruise)
    orbit = OrbitCamera(hero, distance=52, yaw=0.45, pitch=-0.02, roll=0.1, centre=(-13, 9, 4))
    world.spawn(Transform(), Camera(50, 2, 9000, layers=~WIRES), orbit)
    flying = dogfight_by(data.states), AvoidancePlugin(), CruisePilotPlugin()
    world.warn_of_unserved = False  # nobody fights here
    world.add_plugins(*flying, CameraRigPlugin(), defaults=default_plugins())
    return world


def title(app: GameApp, data: Data) -> Menu:
    def brief() -> None:
        keys = {action: app.controls.hint(action) for action in app.controls.bindings}
        pages = [(head, Template(text).safe_substitute(keys)) for head, text in data.mission.briefing]
        app.screens.push(Pages("Briefing", pages))

    def goal() -> str:
        best = app.best(data.tuned(app.game.options.difficulty, data.player).table())
        return f"Fight through {len(data.waves)} waves to the gate." + (f" Best score: {best:,.0f}." if best else "")

    items = [
        *app.campaign.items(),
        Item("Launch", app.play, goal),
        app.difficulty_item(),
        *app.saves.load_items(),
        Item("Briefing", brief),
        *app.settings_items(),
        app.credits_item(),
        Item("Quit", app.quit),
    ]
    scene, music = standoff(data), "spacecombat/title.ogg"
    return Menu("Space\nCombat", items, "The Verdigris Belt", backdrop=scene, music=music)


def leaving(app: GameApp) -> Menu:
    return Menu("Quit?", [Item("Quit", app.quit), Item("Fly on", app.screens.pop)], app.title)

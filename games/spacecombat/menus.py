"""The main menu with the scene behind it, the briefing, and the question before quitting."""

from string import Template
from typing import TYPE_CHECKING

import numpy as np

from engine import Camera, Transform, World, math3d
from engine.ai import Avoidance, CruisePiloting, Steer, lay_route
from engine.ai.dogfight import Dogfighting
from engine.physics import Cruise, Cruising, Movement
from engine.scene import CameraRigs, Hierarchy, OrbitCamera
from engine.ui import Item, Menu, Pages
from games.spacecombat.data import WIRES, Data
from games.spacecombat.spawning import spawn_field, spawn_raider, spawn_ship

if TYPE_CHECKING:
    from games.spacecombat.game import SpaceCombat


def standoff(data: Data) -> World:
    """The player's ship at rest, watching the last wave on patrol before the gate."""
    world, gate = World(4, 4096), np.array(data.mission.gate)
    spawn_field(world, data.mission)
    hero = spawn_ship(world, data.player, gate + (230, -40, 1020), np.array([-0.9, 0.22, -0.35]), 0)
    world.remove(hero, Cruise)
    route = lay_route(world, gate + (0, 0, 260) + math3d.forward(math3d.euler(np.arange(6) * np.pi / 3)) * 380)
    for n, name in enumerate(data.waves[-1].members[:7]):
        kind, start = data.ships[name], world.get(route[n % 6], Transform).position
        ship = spawn_raider(world, data, kind, gate + (90, 20, 260) if kind.large else start, route[(n + 2) % 6])
        if kind.large:
            world.remove(ship, Cruise)
    orbit = OrbitCamera(hero, 44, 0.42, -0.06, 0.1, centre=(-13, 11, 4))
    world.spawn(Transform(), Camera(50, 2, 9000, layers=~WIRES), orbit)
    flying = Dogfighting(data.states), Steer(), Avoidance(), CruisePiloting(), Cruising(), Movement()
    world.set_systems([*flying, Hierarchy(), CameraRigs()])
    return world


def title(game: "SpaceCombat") -> Menu:
    app, best = game.app, game.app.best()

    def brief() -> None:
        keys = {action: app.controls.hint(action) for action in app.controls.bindings}
        pages = [(head, Template(text).safe_substitute(keys)) for head, text in game.data.mission.briefing]
        app.screens.push(Pages("Briefing", pages))

    goal = f"Fight through {len(game.data.waves)} waves to the gate." + (f" Best score: {best:,.0f}." if best else "")
    items = [Item("Launch", app.play, goal), Item("Briefing", brief), *app.settings_items(), Item("Quit", app.quit)]
    scene, music = standoff(game.data), "spacecombat/title.ogg"
    return Menu("Space\nCombat", items, "The Verdigris Belt", backdrop=scene, music=music)


def leaving(game: "SpaceCombat") -> Menu:
    return Menu("Quit?", [Item("Quit", game.app.quit), Item("Fly on", game.app.screens.pop)], game.title)

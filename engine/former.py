"""Every name and import path that has changed since a release. Each goes on working, from the tables here."""

import importlib
import importlib.abc
import importlib.util
import sys
from functools import partial
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

RENAMED = {
    "Avoidance": "AvoidanceSystem",
    "Barring": "BarrierSystem",
    "Blinking": "BlinkSystem",
    "Bodywork": "BodyworkSystem",
    "Boids": "BoidSystem",
    "Bumping": "CarCollisionSystem",
    "CameraRigs": "CameraRigSystem",
    "CarCameras": "CarCameraSystem",
    "Chasing": "ChaserSystem",
    "Cloak": "Stealth",
    "Combat": "CombatSystem",
    "Crashes": "CrashDamageSystem",
    "CruisePiloting": "CruisePilotSystem",
    "Cruising": "CruiseSystem",
    "Damage": "DamageSystem",
    "Directing": "DirectorSystem",
    "Dissolving": "DissolveSystem",
    "Dogfighting": "DogfighterSystem",
    "Driving": "CarSystem",
    "Expiry": "LifetimeSystem",
    "Exploring": "ExplorerSystem",
    "Figures": "FigureSystem",
    "FlightPiloting": "FlightPilotSystem",
    "Flocking": "FlockSystem",
    "Flying": "FlightSystem",
    "Formations": "FormationSystem",
    "Guidance": "HomingSystem",
    "Gunnery": "GunnerSystem",
    "Haunting": "GhostSystem",
    "Hierarchy": "HierarchySystem",
    "HoverPiloting": "HoverPilotSystem",
    "Hovering": "HoverSystem",
    "Hum": "AudioSource",
    "Leading": "LeadSystem",
    "Movement": "MovementSystem",
    "Piloting": "DriverSystem",
    "Power": "EnergySystem",
    "Projectiles": "ProjectileSystem",
    "Prowling": "ProwlerSystem",
    "Racing": "RaceSystem",
    "Rescuing": "RescueSystem",
    "Riding": "RideCameraSystem",
    "Scarring": "DamageEffectSystem",
    "Scrolling": "ElasticCameraSystem",
    "Selecting": "SelectionSystem",
    "Shelf": "AssetCache",
    "Skidding": "TyreSystem",
    "Skirmishing": "SkirmisherSystem",
    "Sliding": "SliderSystem",
    "SolidMeshes": "SolidMeshSystem",
    "Solids": "SolidSystem",
    "Stage": "RenderState",
    "Starting": "RaceStartSystem",
    "Steer": "SteeringSystem",
    "Suspension": "SuspensionSystem",
    "Tagging": "TagSystem",
    "Targeting": "TargetSystem",
    "Teleporting": "TeleporterSystem",
    "Turrets": "TurretSystem",
    "Waves": "WaveSystem",
    "Weapons": "WeaponSystem",
    "births": "new_particles",
    "sift": "prefilter",
}

# A package takes its modules with it, except those that are listed by themselves.
MOVED_MODULES = {
    "engine.ai.cruising": "engine.kits.flight.cruise_pilot",
    "engine.ai.dogfight": "games.spacecombat.dogfight",
    "engine.ai.flying": "engine.kits.flight.flight_pilot",
    "engine.ai.formations": "engine.kits.combat.formations",
    "engine.ai.hovering": "engine.kits.flight.hover_pilot",
    "engine.ai.selection": "engine.kits.combat.selection",
    "engine.ai.skirmish": "games.krk.skirmish",
    "engine.ai.targeting": "engine.kits.combat.targeting",
    "engine.ai.turrets": "engine.kits.combat.turrets",
    "engine.app.storage": "engine.runner.storage",
    "engine.collision.sieve": "engine.collision.prefilter",
    "engine.driving": "engine.kits.racing",
    "engine.driving.bumping": "engine.kits.racing.collisions",
    "engine.driving.tag": "games.rally.tag",
    "engine.gameplay": "engine.kits.combat",
    "engine.gameplay.asteroids": "games.spacecombat.asteroids",
    "engine.gameplay.dice": "games.crawl.dice",
    "engine.gameplay.inventory": "games.crawl.inventory",
    "engine.gameplay.journal": "engine.kits.tiles.journal",
    "engine.gameplay.outcome": "engine.runner.outcome",
    "engine.gameplay.scars": "engine.kits.combat.damage_effects",
    "engine.gameplay.scenery": "games.krk.scenery",
    "engine.gameplay.teleporters": "games.krk.teleporters",
    "engine.navigation.locks": "games.crawl.locks",
    "engine.physics.cruise": "engine.kits.flight.cruise",
    "engine.physics.flight": "engine.kits.flight.flight",
    "engine.physics.hover": "engine.kits.flight.hover",
    "engine.render.births": "engine.render.emission",
    "engine.render.stage": "engine.render.state",
    "engine.render.tiles": "engine.kits.tiles.drawing",
    "engine.tiles": "engine.kits.tiles",
    "engine.tiles.combat": "games.crawl.combat",
    "engine.tiles.prowling": "games.crawl.prowling",
    "engine.ui.editor": "engine.kits.tiles.editor",
    "engine.ui.overhead": "engine.kits.tiles.overhead",
    "engine.ui.sights": "engine.kits.flight.sights",
}

# Names that have left their module: where they were, where they are, and which they are, in their old spelling.
MOVED_NAMES = [
    ("engine.ai", "engine.kits.combat", "Formation FormationShape Formations Slot Selecting Selection Turret Turrets"),
    ("engine.ai", "engine.kits.combat", "Gunner Gunnery Target Targeting"),
    ("engine.ai", "engine.kits.flight", "CruisePilot CruisePiloting FlightPilot FlightPiloting"),
    ("engine.ai", "engine.kits.flight", "HoverPilot HoverPiloting"),
    ("engine.app.records", "engine.runner", "Replay Round"),
    ("engine.content.files", "engine.content.assets", "ASSETS Shelf add_asset_folder exists find"),
    ("engine.driving", "games.rally.tag", "Tagging"),
    ("engine.ecs.world", "engine.ecs.entities", "NOBODY ROW_MASK row_of"),
    ("engine.gameplay", "engine.runner", "Outcome"),
    ("engine.gameplay", "games.krk.teleporters", "Teleported Teleporter Teleporting Traveller"),
    ("engine.physics", "engine.kits.flight", "Cruise Cruising Flight Flying Hover Hovering"),
    ("engine.scene.transform", "engine.scene.hierarchy", "Hierarchy"),
    ("engine.ui", "engine.kits.flight", "sights"),
    ("engine.ui", "engine.kits.tiles", "overhead"),
]


def _present_module(module: str) -> str:
    package, _, last = module.rpartition(".")
    return MOVED_MODULES.get(module) or (f"{MOVED_MODULES[package]}.{last}" if package in MOVED_MODULES else module)


def _moved_names(module: str) -> dict[str, str]:
    return {name: now for before, now, names in MOVED_NAMES if before == module for name in names.split()}


def _lookup(module: str, name: str) -> Any:
    if name.startswith("__"):
        raise AttributeError(name)
    held = vars(importlib.import_module(_moved_names(module).get(name) or _present_module(module)))
    if module not in MOVED_MODULES and f"{module}.{name}" in MOVED_MODULES and name not in _moved_names(module):
        return importlib.import_module(f"{module}.{name}")
    for spelling in (name, RENAMED.get(name)):
        if spelling in held:
            return held[spelling]
    raise AttributeError(f"module {module!r} has no attribute {name!r}")


def find(module: str, name: str) -> Any:
    """What a name in one of the engine's modules has become, or None. It imports only what is listed here."""
    known = module in sys.modules or _Finder().find_spec(module) is not None
    return getattr(importlib.import_module(module), name, None) if known else None


def names_in(module: str) -> list[str]:
    """The former names that a module answers to."""
    present = getattr(sys.modules[_present_module(module)], "__all__", ())
    return [*(old for old, new in RENAMED.items() if new in present), *_moved_names(module)]


def _answer_for(module: ModuleType) -> None:
    present = sys.modules[_present_module(module.__name__)]
    vars(module)["__getattr__"] = partial(_lookup, module.__name__)
    if hasattr(present, "__all__") or present is not module:  # so that `import *` brings them too
        public = getattr(present, "__all__", None) or [name for name in vars(present) if not name.startswith("_")]
        vars(module)["__all__"] = [*public, *names_in(module.__name__)]


class _Finder(importlib.abc.MetaPathFinder, importlib.abc.Loader):
    """Makes, for each old import path, a module that answers from the new one."""

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        present = _present_module(name)
        if present == name or (name not in MOVED_MODULES and importlib.util.find_spec(present) is None):
            return None
        return ModuleSpec(name, self, is_package=True)

    def exec_module(self, module: ModuleType) -> None:
        importlib.import_module(_present_module(module.__name__))
        _answer_for(module)


def install() -> None:
    """Call once the core has been imported."""
    sys.meta_path.insert(0, _Finder())
    for name, module in list(sys.modules.items()):
        renamed = not vars(module).keys().isdisjoint(RENAMED.values()) if name.startswith("engine.") else False
        if name == "engine" or renamed or _moved_names(name):
            _answer_for(module)

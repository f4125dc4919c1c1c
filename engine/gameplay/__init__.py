"""Rules that many games share: health, weapons, energy, teams, teleporters."""

from engine.gameplay.arsenal import Arsenal
from engine.gameplay.asteroids import Asteroids, headroom, strew_asteroids
from engine.gameplay.crashes import Crashes
from engine.gameplay.dice import Check, Dice, modifier, roll
from engine.gameplay.energy import Cloak, Energy, Power, Supply
from engine.gameplay.health import Damage, DamageZones, Destroyed, Health, Hit, Team
from engine.gameplay.inventory import Inventory
from engine.gameplay.journal import Callout, Journal
from engine.gameplay.outcome import Outcome
from engine.gameplay.projectiles import Guidance, Homing, Projectile, Projectiles
from engine.gameplay.scars import HitFlash, Scarring, Smoulder
from engine.gameplay.scenery import Scenery, obstacle, strew
from engine.gameplay.teleporters import Teleported, Teleporter, Teleporting, Traveller
from engine.gameplay.waves import Arrival, Wave, WaveProgress, Waves
from engine.gameplay.weapons import Fired, Weapon, Weapons, WeaponType
from engine.gameplay.wreckage import Dissolve, Dissolving, shatter

__all__ = [
    "Arrival", "Arsenal", "Asteroids", "Callout", "Check", "Cloak", "Crashes", "Damage", "DamageZones", "Destroyed",
    "Dice", "Dissolve", "Dissolving", "Energy", "Fired", "Guidance", "Health", "Hit", "HitFlash", "Homing", "Inventory",
    "Journal", "Outcome", "Power", "Projectile", "Projectiles", "Scarring", "Scenery", "Smoulder", "Supply", "Team",
    "Teleported", "Teleporter", "Teleporting", "Traveller", "Wave", "WaveProgress", "Waves", "Weapon", "WeaponType",
    "Weapons", "headroom", "modifier", "obstacle", "roll", "shatter", "strew", "strew_asteroids",
]  # fmt: skip

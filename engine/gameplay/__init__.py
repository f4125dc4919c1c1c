"""Rules that many games share: health, weapons, energy, teams, teleporters."""

from engine.gameplay.energy import Cloak, Energy, Power, Supply
from engine.gameplay.health import Damage, DamageZones, Destroyed, Health, Hit, Team
from engine.gameplay.outcome import Outcome
from engine.gameplay.projectiles import Guidance, Homing, Projectile, Projectiles
from engine.gameplay.teleporters import Teleported, Teleporter, Teleporting, Traveller
from engine.gameplay.waves import Arrival, Wave, WaveProgress, Waves
from engine.gameplay.weapons import Fired, Weapon, Weapons, WeaponType
from engine.gameplay.wreckage import Dissolve, Dissolving, shatter

__all__ = [
    "Arrival", "Cloak", "Damage", "DamageZones", "Destroyed", "Dissolve", "Dissolving", "Energy", "Fired", "Guidance",
    "Health", "Hit", "Homing", "Outcome", "Power", "Projectile", "Projectiles", "Supply", "Team", "Teleported",
    "Teleporter", "Teleporting", "Traveller", "Wave", "WaveProgress", "Waves", "Weapon", "WeaponType", "Weapons",
    "shatter",
]  # fmt: skip

"""Fighting: health, teams, weapons, energy, targeting, formations and waves."""

from engine.kits.combat.arsenal import Arsenal
from engine.kits.combat.crashes import CrashDamagePlugin
from engine.kits.combat.damage_effects import DamageEffectPlugin, HitFlash, Smoulder
from engine.kits.combat.energy import Energy, EnergyPlugin, Stealth, Supply
from engine.kits.combat.formations import Formation, FormationPlugin, FormationShape, Slot
from engine.kits.combat.health import DamageZones, Destroyed, Health, HealthPlugin, Hit, Team
from engine.kits.combat.projectiles import Homing, Projectile, ProjectilePlugin
from engine.kits.combat.selection import Selection, SelectionPlugin
from engine.kits.combat.targeting import Gunner, GunnerPlugin, Target, TargetPlugin
from engine.kits.combat.turrets import Turret, TurretPlugin
from engine.kits.combat.waves import Arrival, Wave, WavePlugin, WaveProgress
from engine.kits.combat.weapons import Fired, Weapon, WeaponName, WeaponPlugin, WeaponType
from engine.kits.combat.wreckage import Dissolve, DissolvePlugin, shatter

__all__ = [
    "Arrival", "Arsenal", "CrashDamagePlugin", "DamageEffectPlugin", "DamageZones", "Destroyed", "Dissolve",
    "DissolvePlugin", "Energy", "EnergyPlugin", "Fired", "Formation", "FormationPlugin", "FormationShape", "Gunner",
    "GunnerPlugin", "Health", "HealthPlugin", "Hit", "HitFlash", "Homing", "Projectile", "ProjectilePlugin",
    "Selection", "SelectionPlugin", "Slot", "Smoulder", "Stealth", "Supply", "Target", "TargetPlugin", "Team", "Turret",
    "TurretPlugin", "Wave", "WavePlugin", "WaveProgress", "Weapon", "WeaponName", "WeaponPlugin", "WeaponType",
    "shatter",
]  # fmt: skip

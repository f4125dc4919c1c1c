"""Fighting: health, teams, weapons, energy, targeting, formations and waves."""

from engine.kits.combat.arsenal import Arsenal
from engine.kits.combat.crashes import CrashDamageSystem
from engine.kits.combat.damage_effects import DamageEffectPlugin, DamageEffectSystem, HitFlash, Smoulder
from engine.kits.combat.energy import Energy, EnergyPlugin, EnergySystem, Stealth, Supply
from engine.kits.combat.formations import Formation, FormationPlugin, FormationShape, FormationSystem, Slot
from engine.kits.combat.health import DamageSystem, DamageZones, Destroyed, Health, HealthPlugin, Hit, Team
from engine.kits.combat.projectiles import Homing, HomingSystem, Projectile, ProjectilePlugin, ProjectileSystem
from engine.kits.combat.selection import Selection, SelectionPlugin, SelectionSystem
from engine.kits.combat.targeting import Gunner, GunnerPlugin, GunnerSystem, Target, TargetPlugin, TargetSystem
from engine.kits.combat.turrets import Turret, TurretPlugin, TurretSystem
from engine.kits.combat.waves import Arrival, Wave, WavePlugin, WaveProgress, WaveSystem
from engine.kits.combat.weapons import Fired, Weapon, WeaponName, WeaponPlugin, WeaponSystem, WeaponType
from engine.kits.combat.wreckage import Dissolve, DissolvePlugin, DissolveSystem, shatter

__all__ = [
    "Arrival", "Arsenal", "CrashDamageSystem", "DamageEffectPlugin", "DamageEffectSystem", "DamageSystem",
    "DamageZones", "Destroyed", "Dissolve", "DissolvePlugin", "DissolveSystem", "Energy", "EnergyPlugin",
    "EnergySystem", "Fired", "Formation", "FormationPlugin", "FormationShape", "FormationSystem", "Gunner",
    "GunnerPlugin", "GunnerSystem", "Health", "HealthPlugin", "Hit", "HitFlash", "Homing", "HomingSystem", "Projectile",
    "ProjectilePlugin", "ProjectileSystem", "Selection", "SelectionPlugin", "SelectionSystem", "Slot", "Smoulder",
    "Stealth", "Supply", "Target", "TargetPlugin", "TargetSystem", "Team", "Turret", "TurretPlugin", "TurretSystem",
    "Wave", "WavePlugin", "WaveProgress", "WaveSystem", "Weapon", "WeaponName", "WeaponPlugin", "WeaponSystem",
    "WeaponType", "shatter",
]  # fmt: skip

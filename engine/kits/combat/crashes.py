"""Collisions that hurt."""

from engine.collision import Contact, SolidPlugin
from engine.ecs import Plugin, System
from engine.kits.combat.health import Hit
from engine.scene import Cue


class CrashDamageSystem(System, phase="collision", after=SolidPlugin):
    """Turns each hard `Contact` into a `Hit` on both parties."""

    def __init__(self, damage: float, harmless: float = 0.0, effect: str = "") -> None:
        """`damage` is for each m/s of closing speed above `harmless`."""
        self.damage = damage
        self.harmless = harmless
        self.effect = effect

    def process(self, dt: float) -> None:
        for contact in self.world.events(Contact):
            if (excess := contact.speed - self.harmless) > 0:
                self.world.emit(Hit(contact.entity, excess * self.damage, contact.other))
                self.world.emit(Hit(contact.other, excess * self.damage, contact.entity))
                if self.effect:
                    self.world.emit(Cue(self.effect, contact.point, contact.normal))


class CrashDamagePlugin(Plugin):
    """Turns each hard `Contact` into a `Hit` on both parties: `damage` for each m/s of speed above `harmless`."""

    def __init__(self, damage: float, harmless: float = 0.0, effect: str = "") -> None:
        self.damage = damage
        self.harmless = harmless
        self.effect = effect

    def systems(self) -> list[System]:
        return [CrashDamageSystem(self.damage, self.harmless, self.effect)]

"""Collisions that hurt."""

from engine.collision import Contact, SolidPlugin
from engine.ecs import Events, Plugin, System, World, system
from engine.kits.combat.health import Hit
from engine.scene import Cue


@system(phase="collision", after=SolidPlugin, formerly="CrashDamageSystem")
def hurt_in_crashes(contacts: Events[Contact], world: World, damage: float, harmless: float, effect: str) -> None:
    for contact in contacts:
        if (excess := contact.speed - harmless) > 0:
            world.emit(Hit(contact.entity, excess * damage, contact.other))
            world.emit(Hit(contact.other, excess * damage, contact.entity))
            if effect:
                world.emit(Cue(effect, contact.point, contact.normal))


class CrashDamagePlugin(Plugin):
    """Turns each hard `Contact` into a `Hit` on both parties: `damage` for each m/s of speed above `harmless`."""

    def __init__(self, damage: float, harmless: float = 0.0, effect: str = "") -> None:
        self.damage = damage
        self.harmless = harmless
        self.effect = effect

    def systems(self) -> list[System]:
        return [hurt_in_crashes.given(damage=self.damage, harmless=self.harmless, effect=self.effect)]

"""What triggers tell of."""

from dataclasses import dataclass

from engine.ecs import Entity


@dataclass
class TriggerEntered:
    """Event: a body or a character has come into a `Trigger`."""

    trigger: Entity
    entity: Entity


@dataclass
class TriggerLeft:
    """Event: it has gone out again, or has been despawned."""

    trigger: Entity
    entity: Entity

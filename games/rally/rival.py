"""An opponent who has been trained as an agent, and drives by the same senses and controls."""

from dataclasses import dataclass

import numpy as np

from engine import EngineError, Entity, World, system
from engine.ecs import Without
from engine.gym import Policy
from engine.kits.racing import Car, Driver, Racer, Road
from games.rally.senses import SENSES, senses_of

_CONTROLS = 3  # steering, the pedals and the handbrake
_PATIENCE = 3.0  # seconds at a standstill, after which it asks for a rescue as a player would


@dataclass
class Trained:
    stalled: float = 0.0  # seconds


def check_rival(policy: Policy) -> None:
    if (policy.inputs, policy.outputs) != (SENSES, _CONTROLS):
        wanted = f"{SENSES} inputs and {_CONTROLS} outputs"
        raise EngineError(f"a rival's network needs {wanted}, not {policy.inputs} and {policy.outputs}")


@system(phase="ai")
def drive_by_policy(
    trained: Trained,
    car: Car,
    racer: Racer,
    _: Without[Driver],
    entity: Entity,
    world: World,
    dt: float,
    policy: Policy,
    road: Road,
) -> None:
    action = policy.act(np.concatenate(senses_of(world, entity, road), axis=None))
    car.steer, car.throttle, car.brake = action[0], max(action[1], 0.0), max(-action[1], 0.0)
    car.handbrake = action[2] > 0
    trained.stalled = trained.stalled + dt if abs(car.speed) < 1.5 and not car.held else 0.0
    car.rescue = trained.stalled > _PATIENCE or racer.missed
    if car.rescue:
        trained.stalled = 0.0
    if racer.finished:
        world.add(entity, Driver(0.6, 0.55))

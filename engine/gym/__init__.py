"""Games as Gymnasium and PettingZoo environments. Those need the optional extra `centari[gym]`; a task does not."""

from typing import TYPE_CHECKING

from engine.lazy import lazy_names

if TYPE_CHECKING:
    from engine.gym.parallel import ParallelGameEnv
    from engine.gym.policies import Policy
    from engine.gym.senses import clearances, motion, nearest
    from engine.gym.single import GameEnv, register
    from engine.gym.task import Task
    from engine.gym.vector import VectorGameEnv
else:
    _find = lazy_names(__name__, {
        "engine.gym.parallel": ["ParallelGameEnv"],
        "engine.gym.policies": ["Policy"],
        "engine.gym.senses": ["clearances", "motion", "nearest"],
        "engine.gym.single": ["GameEnv", "register"],
        "engine.gym.task": ["Task"],
        "engine.gym.vector": ["VectorGameEnv"],
    })  # fmt: skip

    def __getattr__(name: str) -> object:
        try:
            return _find(name)
        except ModuleNotFoundError as error:
            if error.name not in ("gymnasium", "pettingzoo"):
                raise
            raise ModuleNotFoundError(f"{error}: {name} needs the extra centari[gym]", name=error.name) from None


__all__ = [
    "GameEnv", "ParallelGameEnv", "Policy", "Task", "VectorGameEnv", "clearances", "motion", "nearest", "register",
]  # fmt: skip

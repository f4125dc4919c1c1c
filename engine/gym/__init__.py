"""Games as Gymnasium and PettingZoo environments. It needs the optional extra `centari[gym]`."""

try:
    from engine.gym.parallel import ParallelGameEnv
    from engine.gym.single import GameEnv, register
except ModuleNotFoundError as error:
    raise ModuleNotFoundError(f"{error}: engine.gym needs the extra centari[gym]", name=error.name) from None

from engine.gym.senses import clearances, motion, nearest
from engine.gym.task import Task

__all__ = ["GameEnv", "ParallelGameEnv", "Task", "clearances", "motion", "nearest", "register"]

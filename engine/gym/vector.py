"""Many worlds of one game as a Gymnasium vector environment."""

import itertools
import multiprocessing
from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from engine.content.files import StrPath
from engine.ecs import TICK
from engine.errors import EngineError
from engine.gym.batches import Batch, Results
from engine.gym.episodes import Episodes, Moment, draws
from engine.gym.task import Task
from engine.gym.workers import Worker
from engine.kernel import Array
from engine.kernel.threads import thread_count

_WORTH_A_WORKER = 8  # worlds


class VectorGameEnv(VectorEnv[Any, Array, Array]):
    """`num_envs` worlds, shared among `workers` processes, of which this is one. It takes the keywords of `Episodes`.

    With `all_players`, each player of each world is an agent, and `num_envs` counts the agents: those of one world
    have neighbouring rows. `context` is the way in which `multiprocessing` starts the workers.
    """

    def __init__(
        self,
        task: type[Task] | str,
        num_envs: int = 1,
        *,
        all_players: bool = False,
        workers: int | None = None,
        context: str | None = None,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        **settings: Any,
    ) -> None:
        self._workers: list[Worker] = []
        self._own: Batch | None = None
        first = Episodes(task, **settings)
        self.players = first.players if all_players else 1  # the agents in each world
        if num_envs < 1 or num_envs % self.players:
            raise EngineError(f"num_envs must be a multiple of {self.players} from {self.players} up, not {num_envs}")
        if workers is not None and workers < 1:
            raise EngineError(f"workers counts this process too, so it is 1 or more, not {workers}")
        self.num_envs, self.worlds = num_envs, num_envs // self.players
        self.single_action_space, self.single_observation_space = first.action_space(), first.observation_space()
        self.action_space = batch_space(self.single_action_space, num_envs)
        self.observation_space = batch_space(self.single_observation_space, num_envs)
        self.render_mode = first.render_mode
        mode, rate = AutoresetMode(autoreset_mode), round(1 / TICK) / first.frame_skip
        self.metadata = {"render_modes": ["rgb_array"], "render_fps": rate, "autoreset_mode": mode}
        self._controls, self._counters = first.controls, first.counters
        self._mask_names = [f"_{name}" for name in ("tick", *self._counters)]
        self._masks = np.ones((len(self._mask_names), num_envs), np.bool_)
        self._has_begun = False

        cores = thread_count() if first.task.is_fixed else 1  # a worker would not see a global change
        count = min(workers or min(cores, max(self.worlds // _WORTH_A_WORKER, 1)), self.worlds)
        bounds = [self.worlds * n // count for n in range(count + 1)]
        self._parts = list(itertools.starmap(slice, itertools.pairwise(bounds)))
        method, draws_here = _start_method(context, draws(settings))
        for number, part in enumerate(self._parts):
            rest = part.stop - part.start, self.players, mode
            if number == 0 and draws_here:
                self._own = Batch(first, *rest)
            elif method == "fork":  # it inherits all that has been read and compiled
                self._workers.append(Worker(Batch, partial(Batch, first, *rest), method))
            else:
                self._workers.append(Worker(Batch, partial(Batch.new, task, settings, *rest), method))

    def reset(
        self, *, seed: int | Sequence[int | None] | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        """World `i` gets `seed + i`, or the `i`th of a list. `options["reset_mask"]` may choose some of the rows."""
        if isinstance(seed, int | np.integer):
            super().reset(seed=int(seed))
            seed = range(int(seed), int(seed) + self.worlds)
        seeds = [None] * self.worlds if seed is None else list(seed)
        if len(seeds) != self.worlds:
            raise EngineError(f"give one seed, or one for each of the {self.worlds} worlds, not {len(seeds)}")
        options = dict(options or {})
        mask = np.asarray(options.pop("reset_mask", np.ones(self.num_envs)), np.bool_)
        if options:
            raise EngineError("reset takes no option but reset_mask: give the game's when the environment is made")
        if mask.shape != (self.num_envs,) or not (self._has_begun or mask.all()):
            raise EngineError(f"a reset_mask has {self.num_envs} values, and the first reset is of all worlds")
        chosen = [bool(rows.any()) for rows in mask.reshape(self.worlds, -1)]
        results = self._ask_all("reset", [(seeds[part], chosen[part]) for part in self._parts])
        self._has_begun = True
        return _joined([one.observations for one in results]), self._infos(results)

    def step(self, actions: Array) -> tuple[Any, Array, Array, Array, dict[str, Any]]:
        if not self._has_begun:
            raise EngineError("no episode has begun: call reset first")
        strengths = self._controls.strengths(actions, (self.num_envs,)).reshape(self.worlds, self.players, -1)
        results = self._ask_all("step", [(strengths[part],) for part in self._parts])
        if self._own:
            self._own.warn_of_python()
        terminated, truncated = self._for_each_agent([one.ends for one in results])
        rewards = _joined([one.rewards for one in results])
        return _joined([one.observations for one in results]), rewards, terminated, truncated, self._infos(results)

    def render(self) -> tuple[Array, ...]:
        """A frame of each world."""
        return tuple(_joined(self._ask_all("pictures", [()] * len(self._parts))))

    def save_replay(self, world: int, path: StrPath, *, ended: bool = False) -> None:
        """Write a world's present episode, or its last that has `ended`, for the game's `--replay`."""
        self._ask_one(world, "save_replay", path, ended)

    def checkpoint(self, world: int) -> Moment:
        """A world's episode as it stands."""
        moment: Moment = self._ask_one(world, "checkpoint")
        return moment

    def restore(self, world: int, moment: Moment) -> list[Any]:
        """Have a world go on from a checkpoint of any. It returns what each of its agents observes."""
        observations: list[Any] = self._ask_one(world, "restore", moment)
        return observations

    def state_hash(self, world: int) -> str:
        """That of a world."""
        return str(self._ask_one(world, "state_hash"))

    def close_extras(self, **_: Any) -> None:
        for worker in self._workers:
            worker.close()
        if self._own:
            self._own.close()

    def _ask_all(self, method: str, arguments: list[tuple[Any, ...]]) -> list[Any]:
        for worker, own in zip(self._workers[::-1], arguments[::-1]):
            worker.ask(method, *own)
        results = [getattr(self._own, method)(*arguments[0])] if self._own else []
        return results + [worker.answer() for worker in self._workers]

    def _ask_one(self, world: int, method: str, *arguments: object) -> Any:
        batches = [self._own, *self._workers] if self._own else self._workers
        for batch, part in zip(batches, self._parts):
            if part.start <= world < part.stop:
                return getattr(batch, method)(int(world) - part.start, *arguments)
        raise EngineError(f"there is no world {world}: they are numbered from 0 to {self.worlds - 1}")

    def _for_each_agent(self, parts: list[Array]) -> Array:
        """From rows with a place for each world."""
        rows = parts[0] if len(parts) == 1 else np.concatenate(parts, axis=1)
        return rows if self.players == 1 else rows.repeat(self.players, axis=1)

    def _infos(self, results: list[Results]) -> dict[str, Any]:
        ticks, *counts = self._for_each_agent([one.infos for one in results])
        infos: dict[str, Any] = {"tick": ticks.astype(np.int64), **dict(zip(self._counters, counts))}
        infos.update(zip(self._mask_names, self._masks.copy()))
        for part, one in zip(self._parts, results):
            for number, (observations, info) in one.finals.items():
                for row, observation in enumerate(observations, (part.start + number) * self.players):
                    infos = self._add_info(infos, {"final_obs": observation, "final_info": info}, row)
        return infos


def _start_method(context: str | None, drawing: bool) -> tuple[str, bool]:
    """That for the workers, and whether this process can play worlds too. No GL context survives a fork."""
    method = multiprocessing.get_context(context).get_start_method()
    if not drawing:
        return method, True
    from engine.render.gpu import can_draw, has_drawn

    return "spawn" if method == "fork" and has_drawn() else method, can_draw()


def _joined(parts: list[Any]) -> Any:
    if isinstance(parts[0], dict):
        return {name: _joined([part[name] for part in parts]) for name in parts[0]}
    return parts[0] if len(parts) == 1 else np.concatenate(parts)

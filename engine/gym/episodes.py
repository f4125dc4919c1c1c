"""A task's episodes, played through a runner. Each kind of environment is a thin cover on this."""

import copy
import math
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, cast

import numpy as np
from gymnasium import spaces
from gymnasium.envs.registration import load_env_creator

from engine.content.files import StrPath
from engine.ecs import TICK, Checkpoint, World
from engine.ecs.compiled.driver import Usage
from engine.ecs.compiled.program import let_go_of_settled
from engine.ecs.stored import version_of
from engine.errors import EngineError, suggest
from engine.gym.controls import Controls
from engine.gym.readings import Questions, Readings, length_of_observation
from engine.gym.starts import Starter, Starts
from engine.gym.steppers import Stepper
from engine.gym.tapes import Tapes
from engine.gym.task import Task
from engine.gym.workers import Worker
from engine.input import advance
from engine.kernel import Array
from engine.runner import GameLogic, Replay, Round, Runner
from engine.runner.envelope import write_file
from engine.runner.options import are_alike, values_of
from engine.runner.replays import Recorder
from engine.version import VERSION

if TYPE_CHECKING:
    from engine.gym.pictures import Scene, Studio

_SIZES = {"numbers": (640, 360), "pixels": (96, 96)}
_MOST_SKETCHED = 256 * 256  # pixels, unless a sketch is asked for


@dataclass(frozen=True)
class Moment:
    """An episode as it stood: the game's name, the world, and the round's actions so far."""

    game: str
    world: Checkpoint
    round: Round


def _copy(played: Round) -> Round:
    return replace(played, tape=played.tape.copy(), hashes=bytearray(), keyframes=[])


class Episodes:
    """An environment's `episodes`: its world, its checkpoints and its replays.

    `task` is a `Task` class, or its name as "module:Class". An action is held for `frame_skip` ticks. `size` and
    `quality` are those of pictures, which may leave out the `hud`, and be observed with their `depth` and `entities`.
    `sketch` says whether machine code draws them, in place of OpenGL. `options` are the game's.
    `seconds` replaces the task's.
    """

    def __init__(
        self,
        task: type[Task] | str,
        *,
        observation: Literal["numbers", "pixels"] = "numbers",
        continuous: bool = False,
        frame_skip: int = 4,
        seconds: float | None = None,
        options: Mapping[str, Any] | None = None,
        render_mode: str | None = None,
        size: tuple[int, int] | None = None,
        quality: str = "low",
        hud: bool = True,
        depth: bool = False,
        entities: bool = False,
        sketch: bool | None = None,
    ) -> None:
        if observation not in _SIZES:
            raise EngineError(f"unknown observation {observation!r}: {suggest(str(observation), _SIZES)}")
        if render_mode not in (None, "rgb_array"):
            raise EngineError(f"the only render_mode is 'rgb_array', not {render_mode!r}; to watch, save a replay")
        if not _is_a_count(frame_skip):
            raise EngineError(f"frame_skip is a whole number of ticks from 1 up, not {frame_skip!r}")
        if size is not None and not (np.shape(size) == (2,) and all(map(_is_a_count, size))):
            raise EngineError(f"size is a width and a height, in whole pixels from 1 up, not {size!r}")
        if sketch not in (None, True, False):
            raise EngineError(f"sketch is True, False or None, not {sketch!r}")
        task_type: Any = load_env_creator(task) if isinstance(task, str) else task
        self.seconds = task_type.seconds if seconds is None else seconds
        if not self.seconds > 0:
            raise EngineError(f"an episode's seconds must be above 0, not {self.seconds!r}")
        if (depth or entities) and observation == "numbers":
            raise EngineError("depth and entities are parts of a picture: give observation='pixels' too")
        self.frame_skip, self.render_mode = int(frame_skip), render_mode
        self.sees_pixels = observation != "numbers"
        self._last_tick = math.floor(min(self.seconds / TICK - 0.5, 1 << 62))

        game, chosen = task_type.game_type(), {**task_type.options, **(options or {})}
        app = _app_for(game, chosen, size or _SIZES[observation], quality) if self.sees_pixels or render_mode else None
        self._loaded = app.runner if app else Runner(game, options=chosen)
        self._loaded.autoplay = True  # as with a bot, the game keeps nothing from one round for the next
        self._task_type = task_type
        self._options = values_of(game.options)
        self.runner = self._loaded.sibling()
        self.task: Task = task_type(self.runner.game)
        self.studio: Studio | None = None
        if app:
            if sketch is None:
                sketch = self.task.sketch and quality == "low" and math.prod(app.size) <= _MOST_SKETCHED
            self.studio = _pictures().Studio(app, sketches=sketch, hud=hud, depth=depth, entities=entities)
        self.name, self.players, self.counters = game.name, self.task.players, tuple(game.counters)
        for action in (*(name for pair in self.task.axes for name in pair), *self.task.buttons):
            if action not in self.runner.bindings:
                problem = f"unknown action {action!r}; {suggest(action, self.runner.bindings)}"
                raise EngineError(f"{task_type.__name__}: {problem}")
        headroom = self.task.headroom
        if headroom is not None and (not isinstance(headroom, int | np.integer) or headroom < 0):
            raise EngineError(f"{task_type.__name__}: headroom is a whole number from 0 up, or None, not {headroom!r}")
        self.controls = Controls(self.task, continuous=continuous)
        self._starts = Starts(self._loaded, self._options, is_fixed=self.task.is_fixed)
        self._starter = Starter(self._starts, self.runner)
        self._length = 0
        if not self.sees_pixels:
            self._starter.begin(0)
            with self.runner.assets:
                self._length = length_of_observation(self.task, self.world)
        self._questions = Questions(self.task, self._length)
        self._take_up_the_task(self.players)
        if not self.sees_pixels:
            self.tapes.begin(0, keeps_the_last=False)
            self._follow()
            self.observe(1)

    def _take_up_the_task(self, agents: int) -> None:
        self.tapes = Tapes(self._options, [control.name for control in self.controls.named(agents)])
        self._readings = Readings(self._questions, self.tapes, self._last_tick)
        self._agents = agents
        self._stepper: Stepper | None = None
        self.scene: Scene | None = None

    def sibling(self, agents: int) -> "Episodes":
        """Another, with a world of its own and so many agents. The two share the game's data, and whatever draws it."""
        other = copy.copy(self)
        other.runner = self._loaded.sibling()
        if self.task.headroom is not None:  # shorter columns lie closer together, which is quicker among many worlds
            game = other.runner.game
            game.max_entities = min(game.max_entities, self._starts.entities + self.task.headroom)
        other._starter = Starter(self._starts, other.runner)
        may_differ = not self.task.is_fixed or self._starts.way == "build" or self._starts.added  # each world's game
        if may_differ:
            other.task = self._task_type(other.runner.game)
            other._questions = Questions(other.task, self._length)
        other._take_up_the_task(agents)
        return other

    @property
    def world(self) -> World:
        """The present episode's world."""
        return self.runner.world

    @property
    def usage(self) -> Usage:
        """How much of the task's methods has run as Python, and at which lines."""
        return self._readings.usage

    @property
    def is_going(self) -> bool:
        """Whether an episode has begun and has not ended."""
        return self.tapes.has_begun and not self.terminated and not self.truncated

    @property
    def terminated(self) -> bool:
        """Whether the task is over."""
        return self._readings.is_terminated

    @property
    def truncated(self) -> bool:
        """Whether the time is up."""
        return self.runner.world.tick > self._last_tick

    def checkpoint(self) -> Moment:
        """The episode as it stands. It can be pickled."""
        return Moment(self.name, self.world.checkpoint(), _copy(self.round))

    def restore(self, moment: Moment) -> None:
        """Go on from a checkpoint of any environment that has the same game and options."""
        if not isinstance(moment, Moment):
            raise EngineError(f"restore takes what an environment's checkpoint gave, not a {type(moment).__name__}")
        if moment.game != self.name or not are_alike(moment.round.options, self._options):
            raise EngineError(f"the checkpoint is from another game or other options ({moment.game})")
        moment.world._check_room_in(self.world)
        if self.tapes.seed != moment.round.seed:
            self._starter.begin(moment.round.seed)  # a game may make its systems from what it drew in `setup`
        self.world.restore(moment.world)
        self.tapes.go_on_from(_copy(moment.round))
        self._follow()
        self._readings.read()

    def save_replay(self, path: StrPath, played: Round | None = None) -> None:
        """Write the episode so far, or one that was `played` before, for the game's `--replay`.

        It is played again for the hashes that check it.
        """
        tape, runner = played or self.round, self._loaded.sibling()
        world = runner.build(tape)
        recorder = Recorder(replace(_copy(tape), tape=bytearray()))
        recorder.add_keyframe(world.snapshot())
        for actions in tape.actions():
            recorder.add_actions(actions)
            advance(world, actions)
            recorder.add_result(world)
        if played is None and world.state_hash() != self.world.state_hash():
            raise EngineError(f"{path}: the episode cannot be replayed: more than its actions changed the world")
        recorder.add_keyframe(world.snapshot())
        replay = Replay(VERSION, [recorder.round], version_of(type(runner.game.options)))
        write_file(Path(path), self.name, replay, runner.catalogues)

    def action_space(self) -> spaces.Space[Any]:
        """A new space for one player's actions: the task's axes, then its buttons."""
        return self.controls.space()

    def observation_space(self) -> spaces.Space[Any]:
        """A new space for one player's observations."""
        if self.studio and self.sees_pixels:
            return self.studio.space()
        return spaces.Box(-self.task.limit, self.task.limit, (self._length,), np.float32)

    def begin(self, seed: int, options: Mapping[str, Any] | None = None) -> None:
        """Start an episode: the round that the game's `--seed` gives."""
        if options:
            warnings.warn("reset's options are passed over: give them when the environment is made", stacklevel=3)
        self.start(int(seed))
        self._readings.read()

    def start(self, seed: int, *, keeps_the_last: bool = False) -> None:
        """The same, but it is left to the next step of a `Stepper` to ask the task about it."""
        self._starter.begin(seed)
        self.tapes.begin(seed, keeps_the_last=keeps_the_last)
        self._follow()

    def step(self, actions: Mapping[int, Any]) -> dict[int, float]:
        """Hold each player's action for `frame_skip` ticks, or until the episode ends. Returns each one's reward."""
        strengths = np.zeros((1, self.players, self.controls.width))
        for player, action in actions.items():
            strengths[0, player - 1] = self.controls.strengths(action)
        self._stepper = self._stepper or self.stepper_for([self], observes=False)
        self._require_begun()
        self.world._ticks.take_care()  # since it may have been changed by hand
        rewards = self._stepper.step(strengths).rewards.tolist()
        return {player: rewards[player - 1] for player in actions}

    def stepper_for(self, group: "Sequence[Episodes]", *, observes: bool) -> Stepper:
        """What steps these siblings together."""
        return Stepper(
            [one._readings for one in group],
            self._loaded,
            self.controls,
            agents=group[0]._agents,
            frame_skip=self.frame_skip,
            observed=self._length if observes else 0,
            limit=self.task.limit,
        )

    def observe(self, player: int) -> Any:
        """What the player observes now."""
        if self.studio and self.sees_pixels:
            seen = self.studio.observations([self._scene])
            return {name: part[0] for name, part in seen.items()} if isinstance(seen, dict) else seen[0]
        self._readings.read()  # since the world may have been changed by hand
        return self.last_observation(player)

    def last_observation(self, player: int) -> Any:
        """The same, as it was when the last step ended."""
        if self.sees_pixels:
            return self.observe(player)
        return self._readings.observation(player - 1)

    def info(self) -> dict[str, Any]:
        """The tick, and the game's counters in this episode."""
        world = self.runner.world
        return {"tick": world.tick} | {name: float(world.stats[name]) for name in self.counters}

    def picture(self) -> Array:
        """The frame that a player would see, as rows of RGB bytes."""
        if self.studio is None:
            raise EngineError("for pictures, make the environment with render_mode='rgb_array'")
        return self.studio.pictures([self._scene])[0]

    def close(self) -> None:
        """Free what was kept for drawing and for stepping."""
        let_go_of_settled()
        if self.studio:
            self.studio.app.close()

    @property
    def round(self) -> Round:
        """The present episode's seed and actions."""
        self._require_begun()
        return cast(Round, self.tapes.round())

    @property
    def _scene(self) -> "Scene":
        self._require_begun()
        assert self.scene
        return self.scene

    def _require_begun(self) -> None:
        if not self.tapes.has_begun:
            raise EngineError("no episode has begun: call reset first")

    def _follow(self) -> None:
        self._readings.follow(self.runner.world)
        if self.studio:
            self.scene = scene = _pictures().Scene(self.studio.app, self.runner)
            self._readings.after_each_tick(scene.after_tick)


def _is_a_count(number: object) -> bool:
    return isinstance(number, int | np.integer) and bool(number >= 1)


def _pictures() -> Any:
    from engine.gym import pictures  # late, since numbers need no app

    return pictures


def _app_for(game: GameLogic, options: Mapping[str, Any], size: tuple[int, int], quality: str) -> Any:
    from engine.app.shell.game_app import GameApp
    from engine.app.shell.hooks import GameHooks

    if not isinstance(game, GameHooks):
        raise EngineError(f"{type(game).__name__} cannot be drawn: make it a Game")
    return GameApp(game, options=options, size=size, quality=quality, headless=True)


def draws(settings: Mapping[str, Any]) -> bool:
    """Whether `Episodes` with these keywords make pictures."""
    return settings.get("observation") == "pixels" or bool(settings.get("render_mode"))


def episodes_of(task: type[Task] | str, settings: Mapping[str, Any]) -> Episodes:
    """If they must be drawn and this process cannot draw, they are played in a new one."""
    if draws(settings):
        from engine.render.gpu import can_draw

        if not can_draw():
            return cast(Episodes, Worker(Episodes, partial(Episodes, task, **settings), "spawn"))
    return Episodes(task, **settings)

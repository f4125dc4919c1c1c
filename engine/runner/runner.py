"""Runs a game's rounds: who plays them, and what is recorded of them."""

import copy
import os
import warnings
from collections import Counter
from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from engine.content import read_catalogue
from engine.content.catalogue import listing
from engine.content.files import FilesRead, tracking
from engine.ecs import Checkpoint, World
from engine.ecs.assets import assets_of_new_app
from engine.ecs.catalogues import Catalogues
from engine.ecs.copying import copy_of
from engine.ecs.foreign import OutsideAssets
from engine.ecs.stored import version_of
from engine.ecs.values import Encoder, unpack
from engine.errors import EngineError
from engine.input import Actions, Binding, Players, advance
from engine.input.actions import player_of
from engine.input.bindings import under_present_names
from engine.input.players import PlayerChoices
from engine.runner.logic import Bot, GameLogic, install
from engine.runner.options import options_today, options_with, set_options, values_of
from engine.runner.outcome import Outcome
from engine.runner.playback import Playback
from engine.runner.replays import HASH_BYTES, Recorder, Replay, Round
from engine.runner.session import SentActions, bare_world
from engine.runner.storage import Storage
from engine.runner.sync_test import advance_twice
from engine.scene import Effect
from engine.version import VERSION


class Runner:
    """A game with no window, menu or GL. Call `begin`, then `step` for each tick.

    `players` maps a player's number to whatever supplies that player's actions, such as a bot. The others' are
    given to `step`. With `autoplay`, the game's own bot plays in place of those. A `replay` that is to be played
    gives the options with which the game reads its data.
    """

    def __init__(
        self,
        game: GameLogic,
        *,
        seed: int = 0,
        options: Mapping[str, Any] | None = None,
        storage: Storage | None = None,
        replay: Replay | None = None,
    ) -> None:
        if game.options is type(game).options and vars(game.options):  # which all of the class's games would share
            raise EngineError(f"{type(game).__name__}.__init__ must call super().__init__(), which copies its options")
        self.game, self.seed = game, int(seed)
        self.assets = assets_of_new_app(game.asset_folders)
        self.players: dict[int, Bot] = {}
        self.autoplay = False
        self.bot_has_played = False  # any of this round, which then is not the player's to be credited with
        self.sync_test = False  # run each tick twice, to find state that is kept outside the world
        self.recording: list[Round] | None = None  # set it to a list, and each round is kept there with its hashes
        self.on_begin: Callable[[], object] = lambda: None  # called when a round has taken the last one's place
        self.on_tick: Callable[[World], object] = lambda world: None  # called after each, before its hash is checked
        self.world = bare_world(seed, game.max_entities, self.assets)
        self.catalogues = Catalogues()  # the names of the entries that the game has read
        self.playback: Playback | None = None  # while a replay supplies the actions
        self.rounds_begun = 0
        self.data_files = FilesRead()  # all that the game has read in `load`
        self.round_files = FilesRead()  # and as it has set rounds up
        self.keeps_results = True  # whether the game may store what comes of a round; a guest's are the host's doing
        self._recorder: Recorder | None = None
        self._earlier: Counter[str] = Counter()  # the stats of the rounds before this one
        self._bot: Bot | None = None
        self.sent = SentActions()
        self._ended_at: float | None = None
        self._unfinished = False

        game.storage = storage or Storage(game.name, None, warnings.warn)
        if game.storage.folder:
            self.assets.foreign.allow(game.storage.folder)
        if not self.assets.folders:  # then the working directory may serve as its asset folder
            self.assets.foreign.allow(Path(game.name))
        set_options(game.options, options or {})
        if replay:
            self._take_options_of(replay)
        before_loading = vars(game).copy()
        self.bindings = self._load(game)
        loaded = [name for name, value in vars(game).items() if value is not before_loading.get(name, self)]
        self._shared = {"app", "storage", "asset_folders", *loaded}  # attributes of the game, with its siblings

    def sibling(self) -> "Runner":
        """Another runner, for a copy of the game that shares all that `load` has read. It has no round yet."""
        other = copy.copy(self)
        other.game = copy.copy(self.game)
        vars(other.game).update(self.own_attributes())
        other.players = {}
        other.sent = SentActions()
        other.on_begin = lambda: None
        other._earlier = Counter()
        other._recorder = other._bot = other.recording = other.playback = None
        other._unfinished = False
        return other

    def own_attributes(self, among: Collection[str] | None = None) -> dict[str, Any]:
        """A copy of those of the game's attributes that its siblings do not share."""
        names = [name for name in vars(self.game) if name not in self._shared and (among is None or name in among)]
        return copy_of({name: vars(self.game)[name] for name in names}, {})

    @property
    def round(self) -> Round | None:
        """The present round, as far as it has been played."""
        return self._recorder.round if self._recorder else None

    @round.setter
    def round(self, played: Round | None) -> None:
        self._recorder = Recorder(played) if played else None

    def distrust(self, options: Mapping[str, object], snapshot: bytes = b"") -> None:
        """These have come from a peer or a file, so no name in them may reach a file outside the asset folders."""
        self.assets.foreign.add(Encoder().encode(dict(options)))
        if snapshot:
            with suppress(ValueError, TypeError, RecursionError):  # restoring it will say what is wrong
                self.assets.foreign.add(unpack(snapshot))

    def _take_options_of(self, replay: Replay) -> None:
        recorded = options_today(self.game.options, replay.rounds[0].options, replay.options_version)
        for value in values_of(self.game.options).values():
            if isinstance(value, str | Path) and os.path.isfile(value):  # noqa: PTH113 - which the player has named
                self.assets.foreign.allow(Path(value).parent)
        self.distrust(recorded)
        self.set_options(recorded)

    def set_options(self, values: Mapping[str, object]) -> None:
        """Change fields of the game's options, with their types checked, for the rounds that begin from now on."""
        set_options(self.game.options, values)

    def build(self, played: Round) -> World:
        """A new world at the start of that round. Step it with `played.actions()` to see the round again."""
        own, self.game.options = self.game.options, options_with(self.game.options, played.options)
        try:
            return self._build(played)
        finally:
            self.game.options = own

    def new_world(self, seed: int) -> World:
        """An empty one, of this game's."""
        world = World(seed, self.game.max_entities, self.assets)
        world.catalogues = self.catalogues
        return world

    def _build(self, played: Round) -> World:
        world = self.new_world(played.seed)
        world.set_resource(Actions())
        if played.players:
            world.set_resource(Players(list(played.players)))
        if any(played.choices):
            world.set_resource(PlayerChoices(copy.deepcopy(played.choices)))
        refused = self.assets.foreign.refused
        refused.clear()
        with self.assets, tracking(self.round_files):
            (self.game.setup_saved if played.snapshot else self.game.setup)(world)
            if world.systems:
                problem = "adds a system, which never runs: return it from `plugins`"
                warnings.warn(f"{type(self.game).__name__}.setup {problem}", stacklevel=1)
            install(self.game, world)
        if refused:
            raise OutsideAssets(refused[0])
        if played.snapshot:
            world.restore(played.snapshot, fresh=True)
        return world

    def next_round(self) -> Round:
        """Leave the present round, and return a new one with the game's present options, for `begin`."""
        self.leave()  # first, since what the game keeps of that round may be among the next one's options
        later = int(np.random.default_rng([self.seed, self.rounds_begun]).integers(1 << 62))
        return Round(later if self.rounds_begun else self.seed, values_of(self.game.options))

    def begin(self, played: Round | None = None) -> None:
        """Start a round: a new one with the game's present options, unless one is given."""
        played = played or self.next_round()
        game = self.game
        attributes, options = vars(game).copy(), vars(game.options).copy()
        try:
            set_options(game.options, played.options)
            world = self._build(played)
            built = {name: value for name, value in vars(game).items() if value is not attributes.get(name, self)}
            chosen = vars(game.options).copy()
        finally:
            vars(game).update(attributes)
            vars(game.options).update(options)
        self.leave()  # while the game is as it was for the round that is left
        vars(game).update(built)
        vars(game.options).update(chosen)
        self._earlier.update(self.world.stats)
        self.world = world
        self.rounds_begun += 1
        self._unfinished = True
        self.bot_has_played = False
        self._start_tape(replace(played, options=values_of(self.game.options)))
        self.on_begin()

    def step(self, actions: Mapping[str, float] | None = None) -> None:
        """Run one tick. While a replay plays, its actions stand in for all others."""
        if self.playback and self.playback.over:
            return
        actions = self.playback.next_actions() if self.playback else self._gather(actions)
        held = {name: float(value) for name, value in under_present_names(actions, self.bindings).items() if value > 0}
        if self._recorder:
            self._recorder.add_actions(held)
        if self.sync_test:
            advance_twice(self.world, held)
        else:
            advance(self.world, held, self.bindings)
        self.on_tick(self.world)
        if self.playback:
            self.playback.after_tick()
        if self.recording is not None and self._recorder:
            self._recorder.add_result(self.world)
        if self._unfinished and self._is_the_players:
            self.game.after_player_tick(self.world)

    def leave(self) -> None:
        """Let the game store what should outlast the round, once, if a player played it."""
        if self._unfinished:
            self._add_keyframe()
        if self._unfinished and self._is_the_players:
            with self.assets:
                self.game.finished(self.world)
        self._unfinished = False

    def send(self, action: str) -> None:
        """Press an action for one coming tick. A menu changes the world this way, so that replays hold the change."""
        self.sent.add(action)

    def restore(self, state: bytes | Checkpoint) -> None:
        """Put the world back. The round's tape starts again from there."""
        self._add_keyframe()
        self.world.restore(state)
        if self.round:
            snapshot = self.world.snapshot() if isinstance(state, Checkpoint) else state
            self._start_tape(replace(self.round, snapshot=snapshot))

    def reload(self) -> None:
        """Read the game's data again, and give the round new systems. If any file is wrong, nothing changes."""
        trial = copy.copy(self.game)
        bindings = self._load(trial)
        if self.round:
            with self.assets:
                install(trial, self.world)
        vars(self.game).update(vars(trial))
        self.bindings = bindings

    @property
    def outcome(self) -> Outcome | None:
        """How the round ended, once it has."""
        return self.world.find_resource(Outcome)

    @property
    def round_over(self) -> bool:
        """Whether the round has ended, and the outcome's delay has passed."""
        if (outcome := self.outcome) is None:
            self._ended_at = None
            return False
        if self._ended_at is None:
            self._ended_at = self.world.time
        return self.world.time - self._ended_at >= outcome.delay

    @property
    def stats(self) -> dict[str, float]:
        """The game's counters, summed over rounds."""
        names = dict.fromkeys([*self.game.counters, *sorted(self._earlier.keys() | self.world.stats.keys())])
        return {name: np.asarray(self._earlier[name] + self.world.stats[name]).item() for name in names}

    @property
    def _is_the_players(self) -> bool:
        return self.keeps_results and not (self.autoplay or self.bot_has_played or self.playback)

    @property
    def playing_back(self) -> bool:
        """Whether a replay supplies the actions."""
        return self.playback is not None

    @property
    def playback_over(self) -> bool:
        """Whether a replay has been played to its end."""
        return self.playback is not None and self.playback.over

    def replay(self) -> Replay | None:
        """What was recorded; or else, as after a crash, the present round."""
        rounds = self.recording or ([self.round] if self.round else [])
        if (
            self._unfinished
            and self._recorder
            and len(self._recorder.round.hashes) == HASH_BYTES * self._recorder.ticks
        ):
            self._add_keyframe()  # unless its last tick was cut short
        return Replay(VERSION, rounds, version_of(type(self.game.options))) if rounds else None

    def play_back(self, replay: Replay, source: object, *, strict: bool = True) -> None:
        """Let a replay play from the next tick, until `playback_over`. `source` names it in messages.

        If it is `strict` and this version of Centari recorded it, a tick that goes differently is an error. Otherwise
        its keyframes put it back on course.
        """
        if not isinstance(replay, Replay):
            raise EngineError(f"play_back takes a Replay, as from runner.replay(), and not {type(replay).__name__}")

        def begin(played: Round) -> World:
            self.distrust(played.options, played.snapshot)
            self.begin(
                replace(played, options=options_today(self.game.options, played.options, replay.options_version))
            )
            return self.world

        self.playback = Playback(
            replay,
            source,
            begin,
            lambda snapshot: self.distrust({}, snapshot),
            strict=strict and replay.engine == VERSION,
        )

    def seek(self, tick: int) -> None:
        """Go to a tick of the replay that is playing, counted over all its rounds, by way of the nearest keyframe."""
        if not self.playback:
            raise EngineError("only a replay that is playing can be sought in")
        tick = min(max(tick, 0), self.playback.length)
        self.playback.seek(tick)
        while self.playback.tick < tick:
            self.step()

    def _load(self, game: GameLogic) -> dict[str, Binding]:
        catalogues = Catalogues()
        with self.assets, tracking(self.data_files), listing(catalogues):
            bindings = read_catalogue(f"{game.name}/controls.toml", Binding)
            game.effects = read_catalogue(list(game.effect_files()), Effect)
            game.load()
        self.catalogues = self.world.catalogues = game.storage.envelopes.catalogues = catalogues
        return bindings

    def _start_tape(self, played: Round) -> None:
        self.round = replace(played, tape=bytearray(), hashes=bytearray(), keyframes=[])
        self._bot = self._ended_at = None
        self.sent = SentActions()
        if self.recording is not None and self.round:
            self.recording.append(self.round)
            self._add_keyframe()

    def _gather(self, given: Mapping[str, float] | None) -> dict[str, float]:
        with self.assets:
            if given is None and self.autoplay:
                self._bot, self.bot_has_played = self._bot or self.game.bot(), True
                given = self._bot(self.world)
            actions = dict(given or {})
            for number, supply in sorted(self.players.items()):
                actions = {name: value for name, value in actions.items() if player_of(name)[1] != number}
                actions |= Actions.of_player(number, supply(self.world))
        return self.sent.added_to(actions)

    def _add_keyframe(self) -> None:
        if self.recording is not None and self._recorder:
            self._recorder.add_keyframe(self.world.snapshot())

"""Every key of Squad Commander, pressed in a real window."""

from engine import Playtest
from engine.content import read_catalogue
from engine.input import Binding, advance
from engine.kits.combat import Formation
from engine.runner.envelope import read_file
from engine.runner.replays import Replay
from engine.scene import Environment
from games.squad import SquadCommander
from games.squad.fleet import Command, Squad

KEYS = {
    "g": "w r e d s f i k j l q x space z a c 1 2 3 4 5 7 8 9 0",
    "Tab": "i k j l w a s d q e r f Return Shift_L z semicolon x space",
    "t": "a s d f j k l semicolon apostrophe",
    "v": "i k j l q e w s",
    "b": "w s c l h slash n bracketright",
}


def let_frames_pass(desktop):
    """Taps wait for a tick each, so the next mode's keys must not catch up with them."""
    for _ in range(4):
        shown = desktop.picture()
        desktop.wait(lambda shown=shown: desktop.picture() != shown, "a new frame")


def test_every_key_works_in_a_real_window(desktop, tmp_path):
    desktop.start("games.squad", "--play", "--seed", 1, "--record", tmp_path / "keys.replay", size="320x240")
    desktop.keys("m")
    desktop.click(160, 120, button=3)
    let_frames_pass(desktop)
    for mode, keys in KEYS.items():
        desktop.keys(mode, *keys.split())
        let_frames_pass(desktop)
    report = desktop.finish()

    played, game = read_file(tmp_path / "keys.replay", "squad", Replay).rounds[0], SquadCommander()
    world, heard = Playtest(game).app.runner.build(played), set()
    for actions in played.actions():
        advance(world, actions)
        heard |= {(action, world.resource(Command).mode) for action in actions}
    for action, binding in read_catalogue("squad/controls.toml", Binding).items():
        modes = {mode for name, mode in heard if name == action}
        assert not binding.label or (binding.group.lower() in modes if binding.group else modes), action
    command, air = world.resource(Command), world.resource(Environment)
    assert world.state_hash() == report["state_hash"] and report["stats"]["shots"] > 0
    assert (world.get(command.squad, Squad).order, world.get(command.squad, Formation).shape) == ("envelop", "claw")
    assert not (air.skybox or air.textures or air.lighting or command.hud or command.assist or command.mouse)

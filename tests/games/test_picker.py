import subprocess
import sys

from tests.desktop import ROOT


def test_the_picker_starts_the_chosen_game_with_its_flags(desktop):
    desktop.report = desktop.folder / "report.json"
    command = [sys.executable, "-m", "games", "--size", "320x240", "--ticks", "5", "--report", desktop.report]
    desktop.game = subprocess.Popen(command, env=desktop.env, cwd=ROOT, stderr=subprocess.PIPE, text=True)
    window = desktop.wait(lambda: desktop.xdo("search", "--name", "Centari - Centari").split(), "the picker")[0]
    desktop.xdo("windowfocus", "--sync", window)
    desktop.keys("Down", "Return")
    report = desktop.finish(interrupt=False)
    assert report["ticks"] == 5 and set(report["stats"]) == {"shots", "kills", "losses", "score"}  # squad

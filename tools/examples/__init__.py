"""The art that the examples use."""

from pathlib import Path

from tools.examples import level, robot


def generate(folder: Path) -> None:
    robot.save(folder / "robot.glb")
    robot.save_torch(folder / "torch.glb")
    robot.save_knight(folder / "knight.glb")
    robot.save_sword(folder / "sword.glb")
    level.save(folder / "islands.glb")

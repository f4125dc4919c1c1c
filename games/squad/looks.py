"""Ships that are drawn larger and brighter the further off they are, so that none in gun range is a speck."""

from engine.content import meshes, register_mesh
from games.squad.data import Data

_REACH = 14.0  # metres by which the shader moves a nose or a wing tip, at most
_CLEARANCE = 30.0  # metres round the camera that a computer's ship keeps clear of


def looming(model: str, *, is_players: bool = False) -> str:
    """The name of a ship's model with that shader. A player's stays whole however near the camera is."""
    return f"{model.removesuffix('.glb')} looming{', near too' if is_players else ''}"


def register_looming(data: Data) -> None:
    for model in {ship.model for ship in data.ships.values()}:
        for is_players, clearance in ((False, _CLEARANCE), (True, 0.0)):
            shader = {"shader": "squad/looming.glsl", "reach": _REACH, "uniforms": {"clearance": clearance}}
            register_mesh(looming(model, is_players=is_players), meshes(model).with_material(**shader))

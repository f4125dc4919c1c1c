"""The systems of a battle, and how often each runs."""

from engine import Plugin, System
from engine.ai import FlockPlugin, SteeringPlugin
from engine.kits.combat import FormationPlugin, GunnerPlugin, TargetPlugin, WeaponPlugin
from engine.kits.flight import FlightPilotPlugin
from games.squad.data import Data
from games.squad.gunnery import weigh_hits
from games.squad.tactics import pilot_systems
from games.squad.vessels import bounce_fighters

LARGE, HUGE = 300, 2000  # ships a side, above which pilots act less often


def battle_systems(data: Data, ships: int) -> list[Plugin | System]:
    """All that ships need to fly and fight with no player. Unlike phases spread a large battle's load."""
    think = 1 if ships <= LARGE else 2 if ships <= HUGE else 4
    fire, aim = min(think, 2), 1 if ships <= HUGE else 2
    return [
        TargetPlugin().paced(3) if ships <= HUGE else TargetPlugin().paced(8, offset=3),
        *pilot_systems(data, think),
        FormationPlugin(data.formations).paced(think, offset=1),
        SteeringPlugin().paced(think, offset=1),
        FlockPlugin().paced(think, offset=1),
        GunnerPlugin(data.weapons).paced(aim),
        FlightPilotPlugin().paced(aim),
        WeaponPlugin(data.weapons).paced(fire),
        weigh_hits.given(data=data),
        bounce_fighters.paced(think, offset=3),
    ]

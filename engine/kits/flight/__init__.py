"""Three ways to fly, a computer pilot for each, and instruments. A drive turns commands into a Body's velocity."""

from engine.kits.flight import sights
from engine.kits.flight.cruise import Cruise, CruisePlugin, CruiseSystem
from engine.kits.flight.cruise_pilot import (
    CruisePilot,
    CruisePilotPlugin,
    CruisePilotSystem,
    Lead,
    LeadPlugin,
    LeadSystem,
)
from engine.kits.flight.flight import Flight, FlightPlugin, FlightSystem
from engine.kits.flight.flight_pilot import FlightPilot, FlightPilotPlugin, FlightPilotSystem
from engine.kits.flight.hover import Hover, HoverPlugin, HoverSystem
from engine.kits.flight.hover_pilot import HoverPilot, HoverPilotPlugin, HoverPilotSystem

__all__ = [
    "Cruise", "CruisePilot", "CruisePilotPlugin", "CruisePilotSystem", "CruisePlugin", "CruiseSystem", "Flight",
    "FlightPilot", "FlightPilotPlugin", "FlightPilotSystem", "FlightPlugin", "FlightSystem", "Hover", "HoverPilot",
    "HoverPilotPlugin", "HoverPilotSystem", "HoverPlugin", "HoverSystem", "Lead", "LeadPlugin", "LeadSystem", "sights",
]  # fmt: skip

"""Three ways to fly, a computer pilot for each, and instruments. A drive turns commands into a Body's velocity."""

from engine.kits.flight import sights
from engine.kits.flight.cruise import Cruise, CruisePlugin
from engine.kits.flight.cruise_pilot import CruisePilot, CruisePilotPlugin, Lead, LeadPlugin
from engine.kits.flight.flight import Flight, FlightPlugin
from engine.kits.flight.flight_pilot import FlightPilot, FlightPilotPlugin
from engine.kits.flight.hover import Hover, HoverPlugin
from engine.kits.flight.hover_pilot import HoverPilot, HoverPilotPlugin

__all__ = [
    "Cruise", "CruisePilot", "CruisePilotPlugin", "CruisePlugin", "Flight", "FlightPilot", "FlightPilotPlugin",
    "FlightPlugin", "Hover", "HoverPilot", "HoverPilotPlugin", "HoverPlugin", "Lead", "LeadPlugin", "sights",
]  # fmt: skip

import pytest

from engine.kits.missions import ObjectiveStatus, countdown, mission_state


@pytest.mark.parametrize(
    ("states", "whole"),
    [("met met", "met"), ("met open", "open"), ("open failed", "failed"), ("failed met", "failed"), ("", "met")],
)
def test_one_failure_fails_a_mission_and_all_must_be_met(states, whole):
    assert mission_state(ObjectiveStatus("Aim", state) for state in states.split()) == whole


@pytest.mark.parametrize(
    ("seconds", "shown"), [(65, "1:05"), (59.1, "1:00"), (0.01, "0:01"), (0, "0:00"), (-3, "0:00"), (2 + 1e-9, "0:02")]
)
def test_a_countdown_is_rounded_up_and_stops_at_zero(seconds, shown):
    assert countdown(seconds) == shown

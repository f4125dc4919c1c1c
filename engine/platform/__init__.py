"""The machine: its window, keyboards, gamepads and speakers. Nothing else touches pyglet."""

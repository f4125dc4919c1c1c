"""Draws a world with OpenGL 3.3: interpolate, cull, choose a level of detail, pack, one draw a batch."""

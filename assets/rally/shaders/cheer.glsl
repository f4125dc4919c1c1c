// Spectators jump, each a little after the last.
void vertex(inout vec3 position, inout vec3 normal, vec2 uv) {
    float beat = time * 7.0 + position.x * 1.7 + position.z * 2.3 + to_world(vec3(0.0)).x;
    position.y += max(sin(beat), 0.0) * 0.16;
    position.x += sin(beat * 0.5) * 0.14 * max(position.y - 1.2, 0.0);
}

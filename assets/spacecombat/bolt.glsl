// A bolt thins as it nears the camera, so that a near miss does not fill the view.
void vertex(inout vec3 position, inout vec3 normal, vec2 uv) {
    position.xy *= min(distance(to_world(position), eye) / 60.0, 1.0);
}

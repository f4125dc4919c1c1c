// A flag ripples, the more the further from its pole.
void vertex(inout vec3 position, inout vec3 normal, vec2 uv) {
    float loose = length(position.xz), wave = time * 6.0 + position.y * 1.6 - loose * 3.0 + to_world(vec3(0.0)).x;
    position.xz += vec2(sin(wave), cos(wave)) * 0.22 * max(loose - 0.1, 0.0);
}

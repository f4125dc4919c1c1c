float ripple(vec3 at) {
    return sin(at.x * 9.0 + time) * sin(at.y * 8.0 + 1.3 * time) * sin(at.z * 7.0 + 2.0);
}

void vertex(inout vec3 position, inout vec3 normal, vec2 uv) {
    position += normal * ripple(position) * 0.1 * values.heat;
}

void surface(inout vec4 color, inout vec3 glow, vec3 place, inout vec3 normal, vec2 uv) {
    float crack = 1.0 - smoothstep(0.0, 0.05 + 0.3 * values.heat, abs(ripple(place * 0.8)));
    color.rgb = vec3(0.04);
    glow = vec3(2.5, 0.5, 0.05) * crack * values.heat;
}

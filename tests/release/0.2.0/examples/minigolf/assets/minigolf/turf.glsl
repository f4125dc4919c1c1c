// Mown stripes.
void surface(inout vec4 color, inout vec3 glow, vec3 place, inout vec3 normal, vec2 uv) {
    color.rgb *= 0.9 + 0.1 * clamp(12.0 * sin((place.x + place.z) * 3.1416), -1.0, 1.0);
}

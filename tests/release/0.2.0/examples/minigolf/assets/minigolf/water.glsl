// Drifting ripples, which fade before they are small enough to shimmer.
void surface(inout vec4 color, inout vec3 glow, vec3 place, inout vec3 normal, vec2 uv) {
    float wave = sin(place.z * 3.0 + 1.5 * sin(place.x * 1.3 + time) + time) * sin(place.x * 0.9 - place.z * 0.7);
    color.rgb *= 1.0 + 0.3 * smoothstep(0.5, 0.9, wave) / (1.0 + 8.0 * fwidth(place.z));
}

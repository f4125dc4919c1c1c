// A column of light that is seen from afar, and is gone by the time that the camera reaches it.
void surface(inout vec4 color, inout vec3 glow, vec3 place, inout vec3 normal, vec2 uv) {
    color.a *= smoothstep(24.0, 130.0, distance(place.xz, eye.xz));
}

// Beds of rock, which wander a little from the level.
uniform sampler2D noise;

void surface(inout vec4 color, inout vec3 glow, vec3 place, inout vec3 normal, vec2 uv) {
    float height = place.y + 14.0 * texture(noise, place.xz / 420.0).g;
    color.rgb *= 0.6 + 0.8 * texture(noise, vec2((place.x + place.z) / 1800.0, height / 46.0)).r;
}

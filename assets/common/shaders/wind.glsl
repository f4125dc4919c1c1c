// Leans a plant with the wind, more at its top, in gusts that roll across the land.
uniform float sway;  // metres, at a height of one metre and in a breeze

void vertex(inout vec3 position, inout vec3 normal, vec2 uv) {
    vec3 place = to_world(position);
    float along = dot(place.xz, normalize(world_wind.xz + 1e-6));
    float gust = 0.55 + 0.45 * sin(along * 0.35 - time * 1.6) + 0.2 * sin(place.x * 2.3 + place.z * 1.7 + time * 3.7);
    position += way_to_model(world_wind) * (sway * gust * max(position.y, 0.0));
}

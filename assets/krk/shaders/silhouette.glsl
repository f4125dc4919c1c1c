// Spreads each face sideways by a few pixels and moves it away along the line of sight, so that only its edge shows.
void vertex(inout vec3 position, inout vec3 normal, vec2 uv) {
    vec3 place = to_world(position), ray = normalize(place - eye);
    vec3 outward = to_world(position + normal) - place;
    outward = normalize(outward - ray * dot(outward, ray) + 1e-4);
    position = to_model(place + outward * distance(place, eye) * 0.005 + ray * 9.0);
}

void surface(inout vec4 color, inout vec3 glow, vec3 place, inout vec3 normal, vec2 uv) {
    color.rgb = vec3(0.0);
    glow = to_linear(vec3(values.red, values.green, values.blue)) * 1.3;
}

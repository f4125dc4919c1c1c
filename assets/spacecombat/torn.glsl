// A piece of a ship. Its plating is torn along the planes that cut it, glows there, and is gutted within.
uniform vec4 wall0, wall1, wall2, wall3;  // an outward normal and a distance each, in the piece's frame
uniform float tear, radius;

float chance(vec3 cell) {
    cell = fract(cell * vec3(0.1031, 0.1030, 0.0973));
    cell += dot(cell, cell.yxz + 33.33);
    return fract((cell.x + cell.y) * cell.z);
}

float inside(vec4 wall, vec3 at) {
    return wall.w - dot(wall.xyz, at);
}

void surface(inout vec4 color, inout vec3 glow, vec3 place, inout vec3 normal, vec2 uv) {
    vec3 at = to_model(place) + 0.013;
    float depth = min(min(inside(wall0, at), inside(wall1, at)), min(inside(wall2, at), inside(wall3, at)));
    float plate = chance(floor(at / tear * vec3(1.3, 1.7, 0.7))), chip = chance(floor(at / tear * 3.0));
    float nearness = max(1.0 - distance(place, eye) / 55.0, 0.0);  // it gives way, so as not to hide the fight
    float eaten = values.burns_up * (0.6 * pow(1.0 - values.heat, 4.0) + 1.6 * nearness) * radius;
    float edge = (depth - eaten) / tear - 0.62 * plate - 0.12 * chip;
    if (edge < 0.0) discard;

    float scorched = 1.0 - smoothstep(0.0, 0.6 + 1.6 * plate, edge);
    float rim = 1.0 - smoothstep(0.0, 0.04 + 0.12 * values.heat, edge);
    color.rgb *= 0.9 - 0.8 * scorched;
    glow *= step(1.0 - values.heat * 0.6, plate);  // its lights go out, a section at a time
    glow += vec3(2.6, 0.5, 0.05) * rim * rim * (0.25 + values.heat) * (0.15 + plate);
    if (!gl_FrontFacing) {
        color.rgb *= 0.12;
        glow += vec3(1.1, 0.2, 0.02) * (0.25 + values.heat) * plate * plate * plate * chip;
    }
}

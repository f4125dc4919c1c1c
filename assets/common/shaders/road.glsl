// A road of the racing kit: the relief of its paving, loose stones, puddles and glitter.
uniform sampler2D shade, paving, grain;
uniform vec4 shade_area;  // the corner and the size of the picture of the scenery's shadows
uniform float bumps, sparkle, wet;

void surface(inout vec4 color, inout vec3 glow, vec3 place, inout vec3 normal, vec2 uv) {
    float away = length(place - eye);
    vec3 painted = to_linear(texture(shade, (place.xz - shade_area.xy) / shade_area.zw).rgb);
    color.rgb *= mix(vec3(1.0), painted, smoothstep(60.0, 100.0, away));  // nearer, the sun's own shadows fall

    vec4 stones = texture(grain, place.xz * 0.55), patches = texture(grain, place.xz * 0.021);
    float height = texture(paving, uv).g;
    float puddle = wet * smoothstep(0.5, 0.58, patches.g + (0.75 - height) * 0.5);
    color.rgb *= (0.84 + 0.32 * patches.r) * (1.0 + bumps * (stones.b - 0.5) * 0.45) * (1.0 - 0.45 * puddle);

    // The way in which u grows on the ground, along which the ruts rise and fall.
    vec2 right = dFdx(place.xz), up = dFdy(place.xz);
    vec2 across = vec2(up.y, -up.x) * dFdx(uv.x) - vec2(right.y, -right.x) * dFdy(uv.x);
    across *= sign(right.x * up.y - right.y * up.x) * inversesqrt(dot(across, across) + 1e-30);
    float slope = textureLod(paving, uv + vec2(0.006, 0.0), 2.0).g - textureLod(paving, uv - vec2(0.006, 0.0), 2.0).g;
    vec2 tilt = (stones.rg - 0.5) * 0.4 - across * slope * 1.6;
    tilt *= bumps * (1.0 - puddle) * (1.0 - smoothstep(20.0, 70.0, away));
    normal = normalize(vec3(tilt.x, 1.0, tilt.y));
    glow += sun_color * sparkle * smoothstep(0.8, 0.9, texture(grain, place.xz * 1.3).a) * 0.6;
}

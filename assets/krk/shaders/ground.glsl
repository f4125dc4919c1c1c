// Bumps from the ground's own picture, broad patches that hide its repeats, and light from its brightest lines.
uniform sampler2D surface_map, noise;
uniform float veins;

void surface(inout vec4 color, inout vec3 glow, vec3 place, inout vec3 normal, vec2 uv) {
    vec3 here = texture(surface_map, uv).rgb;
    float east = texture(surface_map, uv + vec2(0.002, 0.0)).g;
    float south = texture(surface_map, uv + vec2(0.0, 0.002)).g;
    normal = normalize(normal + vec3(here.g - east, 0.0, here.g - south) * 2.5);
    float patchy = texture(noise, place.xz / 340.0).r;
    color.rgb *= 0.72 + 0.56 * patchy;
    float peak = max(here.r, max(here.g, here.b));
    glow += to_linear(here) * veins * smoothstep(0.5, 0.8, peak) * (0.8 + 0.5 * sin(time * 1.3 + patchy * 24.0));
}

// Ripples that bend what is under the water and what is mirrored in it, colour by depth, and foam at the shore.
uniform sampler2D noise;
uniform vec3 deep_color, shallow_color;
uniform float clear_depth, foam, ripples;

void surface(inout vec4 color, inout vec3 glow, vec3 place, inout vec3 normal, vec2 uv) {
    vec2 drift = world_wind.xz * time;
    vec4 long_waves = texture(noise, (place.xz - drift * 0.25) * 0.045), short_waves = texture(noise, (place.zx + drift * 0.17) * 0.13);
    vec3 toward = orthographic > 0.0 ? -eye_forward : normalize(eye - place);
    float own_depth = dot(place - eye, eye_forward), calm = 1.0 / (1.0 + own_depth * 0.02);
    vec2 tilt = (long_waves.rg + short_waves.ba - 1.0) * ripples * calm;
    normal = normalize(vec3(tilt.x * 0.3, 1.0, tilt.y * 0.3));

    float shore = length(scene_place(vec2(0.0)) - place) * max(toward.y, 0.1);
    vec2 bent = tilt * 0.025 * min(shore, 1.0);
    bent *= step(own_depth, scene_depth(bent));  // what stands in front of the water is not under it
    float through = exp(-length(scene_place(bent) - place) / clear_depth);
    vec3 light = ambient_sky + sun_color * max(sun.y, 0.0);
    vec3 under = mix(deep_color * light, scene_color(bent) * mix(shallow_color, vec3(1.0), through * through), through);

    float edge = 1.0 - max(dot(normal, toward), 0.0), mirror = (0.05 + 0.9 * edge * edge * edge * edge) * smoothstep(0.0, 0.1, shore);
    float glint = pow(max(dot(reflect(-toward, normal), sun), 0.0), 500.0);
    float lapping = shore / max(foam, 1e-6) + 0.2 * sin(time * 1.1 + long_waves.b * 9.0);
    float white = (1.0 - smoothstep(0.2, 0.5, lapping + (short_waves.r - 0.5) * 1.2)) * smoothstep(0.0, 0.015, shore) * step(1e-6, foam);
    vec3 above = mirrored_color(tilt * vec2(0.03, 0.07));  // where a hill hides the sun, there is no glint
    glow = mix(mix(under, above, mirror) + sun_color * glint * 2.0 * smoothstep(0.3, 0.7, max(above.r, above.b)), light * 1.4, white * 0.7);
    color.rgb = vec3(0.0);
}

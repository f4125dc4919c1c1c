// The land of the racing kit: mottled, and with its painted shadows giving way to the sun's own near the camera.
uniform sampler2D shade, grain;
uniform float sparkle;

void surface(inout vec4 color, inout vec3 glow, vec3 place, inout vec3 normal, vec2 uv) {
    float far = smoothstep(60.0, 100.0, length(place - eye));
    color.rgb /= mix(to_linear(texture(shade, uv).rgb), vec3(1.0), far);
    vec4 tufts = texture(grain, place.xz * 0.23), patches = texture(grain, place.xz * 0.019);
    color.rgb *= 1.0 + ((tufts.r - 0.5) * 0.35 + (patches.g - 0.5) * 0.45) * (1.0 - 0.7 * sparkle);
    normal = normalize(normal + vec3(tufts.g - 0.5, 0.0, tufts.b - 0.5) * 0.22 * (1.0 - far));
    glow += sun_color * sparkle * smoothstep(0.8, 0.9, texture(grain, place.xz * 1.3).a) * 0.6;
}

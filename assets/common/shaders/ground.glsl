// Up to four painted layers on gentle ground, and a cliff's picture, laid from the sides, where it is steep.
uniform sampler2D layer0, layer1, layer2, layer3, paint, cliff, noise;
uniform float tile;   // the metres over which a picture repeats
uniform float steep;  // the y of a normal below which there is cliff

void surface(inout vec4 color, inout vec3 glow, vec3 place, inout vec3 normal, vec2 uv) {
    vec3 at = place / tile;
    float patchy = texture(noise, at.xz * 0.11).r - 0.5;
    vec3 shares = smoothstep(0.3, 0.7, texture(paint, uv).rgb + patchy * 0.5);
    vec3 ground = mix(texture(layer0, at.xz).rgb, texture(layer1, at.xz).rgb, shares.r);
    ground = mix(mix(ground, texture(layer2, at.xz).rgb, shares.g), texture(layer3, at.xz).rgb, shares.b);
    float east = normal.x * normal.x / (dot(normal.xz, normal.xz) + 1e-6);
    vec3 rock = mix(texture(cliff, at.xy * vec2(1.0, -1.0)).rgb, texture(cliff, at.zy * vec2(1.0, -1.0)).rgb, smoothstep(0.3, 0.7, east));
    color.rgb *= to_linear(mix(rock, ground, smoothstep(steep - 0.04, steep + 0.04, normal.y + patchy * 0.12)));
    color.rgb *= 1.0 + patchy * 0.45;
}

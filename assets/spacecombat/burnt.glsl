// A hull that is blackened, with fire in its seams, and that cools as its Dissolve runs.
void surface(inout vec4 color, inout vec3 glow, vec3 place, inout vec3 normal, vec2 uv) {
    vec2 at = uv * 9.0;
    float grain = sin(at.x + 2.0 * sin(at.y * 1.3)) * sin(at.y + 2.0 * sin(at.x * 0.7 + 1.0)) + 0.25;
    float heat = 1.0 - values.age / values.seconds;
    float seam = 1.0 - smoothstep(0.0, 0.02 + 0.2 * heat, abs(grain));
    color.rgb *= 0.12;
    glow = vec3(3.0, 0.7, 0.08) * heat * (seam + 0.04 * heat);
}

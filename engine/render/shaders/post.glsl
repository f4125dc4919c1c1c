// Whole-screen passes: bloom shrinks the bright parts and grows them back, then all is tone mapped.
#ifndef VERTEX
uniform sampler2D image, bloom;
uniform float strength;
out vec4 fragment;

void main() {
#ifdef COMPOSE
    vec3 color = to_srgb(tone_map(clamp(texture(image, v_uv).rgb + texture(bloom, v_uv).rgb * strength, 0.0, 6e4)));
    float grain = fract(52.9829 * fract(dot(gl_FragCoord.xy, vec2(0.0671106, 0.0058372))));  // hides banding
    fragment = vec4(color + (grain - 0.5) / 255.0, 1.0);
#else
    vec2 reach = 1.0 / vec2(textureSize(image, 0)), other = vec2(-reach.x, reach.y);
    vec3 color = 0.25 * (texture(image, v_uv + reach) + texture(image, v_uv - reach)
                       + texture(image, v_uv + other) + texture(image, v_uv - other)).rgb;
#ifdef BRIGHT
    color = clamp(color, 0.0, 24.0);
    float peak = max(color.r, max(color.g, color.b));
    color *= max(peak - 0.9, 0.0) / max(peak, 1e-4);
#endif
    fragment = vec4(color * strength, 0.0);
#endif
}
#endif

uniform float strength;

vec3 effect(vec2 uv) {
    vec2 from_middle = uv - 0.5;
    return texture(image, uv).rgb * (1.0 - strength * dot(from_middle, from_middle));
}

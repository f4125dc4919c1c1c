// A line round whatever `image` covers, in the colour that it has there.
#ifndef VERTEX
uniform sampler2D image;
uniform vec2 reach;
out vec4 fragment;

void main() {
    vec4 total = vec4(0.0);
    for (int n = 0; n < 12; n++) {
        float angle = float(n) * 0.5236;
        total += texture(image, v_uv + vec2(cos(angle), sin(angle)) * reach * (n % 3 == 1 ? 0.5 : 1.0));
    }
    float alpha = min(total.a, 1.0) * (1.0 - min(texture(image, v_uv).a * 4.0, 1.0));
    fragment = vec4(to_srgb(total.rgb / max(total.a, 1e-4)) * alpha, alpha);
}
#endif

// The last that is done to a picture's sRGB colours: SMOOTH edges, and a GRADE.
#ifndef VERTEX
uniform sampler2D image, color_table;
uniform vec4 area;   // the view's corner and size, as shares of the picture
uniform vec3 tint;
uniform vec3 grade;  // contrast, saturation and vignette
out vec4 fragment;

float brightness(vec3 color) {
    return dot(color, vec3(0.299, 0.587, 0.114));
}

// Blurs along an edge, whose direction comes from the brightness at the pixel's four corners.
vec3 smoothed(vec3 color) {
    vec2 pixel = 1.0 / vec2(textureSize(image, 0));
    vec4 corners;
    for (int n = 0; n < 4; n++) {
        corners[n] = brightness(texture(image, v_uv + (vec2(n & 1, n >> 1) - 0.5) * pixel).rgb);
    }
    vec2 slope = vec2(corners.y + corners.w - corners.x - corners.z, corners.z + corners.w - corners.x - corners.y);
    vec2 along = vec2(-slope.y, slope.x) / (min(abs(slope.x), abs(slope.y)) + 0.04);
    along = clamp(along, -4.0, 4.0) * pixel;
    vec3 near = 0.5 * (texture(image, v_uv + along * 0.17).rgb + texture(image, v_uv - along * 0.17).rgb);
    vec3 wide = 0.5 * near + 0.25 * (texture(image, v_uv + along * 0.5).rgb + texture(image, v_uv - along * 0.5).rgb);
    float least = min(min(corners.x, corners.y), min(corners.z, corners.w));
    float most = max(max(corners.x, corners.y), max(corners.z, corners.w));
    return most - least < 0.03 ? color : brightness(wide) < least || brightness(wide) > most ? near : wide;
}

void main() {
    vec3 color = texture(image, v_uv).rgb;
#ifdef SMOOTH
    color = smoothed(color);
#endif
#ifdef GRADE
    vec2 out_from_middle = (v_uv - area.xy) / area.zw * 2.0 - 1.0;
    color = (mix(vec3(brightness(color)), color, grade.y) - 0.5) * grade.x + 0.5;
    color = clamp(color * tint * (1.0 - grade.z * smoothstep(0.3, 2.0, dot(out_from_middle, out_from_middle))), 0.0, 1.0);
#endif
#ifdef TABLE
    float side = float(textureSize(color_table, 0).y), square = floor(color.b * (side - 1.0) * 0.9999);
    vec2 at = (color.rg * (side - 1.0) + 0.5 + vec2(square * side, 0.0)) / vec2(side * side, side);
    color = mix(texture(color_table, at).rgb, texture(color_table, at + vec2(1.0 / side, 0.0)).rgb, color.b * (side - 1.0) - square);
#endif
    fragment = vec4(color, 1.0);
}
#endif

// Ambient occlusion: how much of what is near a pixel rises above its surface. APPLY smooths that, and darkens by it.
#ifndef VERTEX
uniform sampler2D depth_map, image;
uniform vec4 area;  // the view's corner and size, in the picture's pixels
uniform vec4 lens;  // its half width and half height a metre away, and its near and far
uniform vec2 look;  // strength and radius
out vec4 fragment;

vec3 seen_at(vec2 pixel) {
    pixel = floor(clamp(pixel, area.xy, area.xy + area.zw - 1.0));
    float depth = lens.z * lens.w / (lens.w - texelFetch(depth_map, ivec2(pixel), 0).r * (lens.w - lens.z));
    return vec3(((pixel + 0.5 - area.xy) / area.zw * 2.0 - 1.0) * lens.xy, 1.0) * depth;
}

// Toward whichever neighbour is on the same surface.
vec3 slope(vec3 here, vec2 pixel, vec2 step) {
    vec3 ahead = seen_at(pixel + step) - here, behind = here - seen_at(pixel - step);
    return (abs(ahead.z) < abs(behind.z) || behind == vec3(0.0)) && ahead != vec3(0.0) ? ahead : behind;
}

void main() {
    vec2 pixel = area.xy + v_uv * area.zw;
    vec3 here = seen_at(pixel);
#ifdef APPLY
    vec2 total = vec2(0.0), size = vec2(textureSize(image, 0));
    for (int n = 0; n < 9; n++) {
        vec2 found = texture(image, v_uv + vec2(n % 3 - 1, n / 3 - 1) / size).rg;
        total += vec2(found.r, 1.0) / (1.0 + 200.0 * abs(found.g - here.z) / here.z);
    }
    fragment = vec4(0.0, 0.0, 0.0, min(total.x / max(total.y, 0.3), 1.0) * look.x * clarity(here));
#else
    vec3 normal = normalize(cross(slope(here, pixel, vec2(0, 1)), slope(here, pixel, vec2(1, 0))));
    float reach = min(look.y / (here.z * lens.y) * area.w * 0.5, area.w * 0.12), covered = 0.0;
    ivec2 cell = ivec2(gl_FragCoord.xy) % 3;  // nine patterns, which the smoothing evens out
    float turn = float(cell.x + 3 * cell.y) / 9.0;
    for (int n = 0; n < 8; n++) {
        float angle = (float(n) * 0.382 + turn * 4.0) * 6.2832;
        vec3 way = seen_at(pixel + vec2(cos(angle), sin(angle)) * reach * (float(n) + turn + 0.5) / 8.5) - here;
        float far = length(way) + 1e-4;
        covered += max(dot(way, normal) / far - 0.15, 0.0) * clamp(2.0 - far / look.y * 1.2, 0.0, 1.0);
    }
    fragment = vec4(covered * 0.35 * smoothstep(3.0, 10.0, reach), min(here.z, 6e4), 0.0, 1.0);
#endif
}
#endif

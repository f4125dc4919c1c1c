// Whole-view passes that read the scene's depth: shafts of sunlight, and INK along edges.
#ifndef VERTEX
uniform sampler2D image;
uniform vec4 look;  // the shafts' strength and reach; or the ink's colour
out vec4 fragment;

void main() {
    vec2 pixel = view_area.xy + v_uv * view_area.zw;
#if defined(INK)
    float step = max(floor(view_area.w / 540.0), 1.0), here = dot(seen_at(pixel), eye_forward), bend = 0.0;
    for (int n = 0; n < 2; n++) {
        vec2 way = vec2(n, 1 - n) * step / view_area.w;
        float a = scene_depth(way), b = scene_depth(-way);  // on a plane, these or their inverses are in line
        bend += orthographic > 0.0 ? abs(a + b - 2.0 * here) / view_lens.w : abs(here / a + here / b - 2.0) / view_lens.w;
    }
    fragment = blended(look.rgb, look.a * smoothstep(1.2, 2.4, bend * view_area.w / step), 1.0, clarity(seen_at(pixel)));
#elif defined(APPLY)
    vec2 reach = 1.0 / vec2(textureSize(image, 0)), other = vec2(-reach.x, reach.y);
    vec4 found = texture(image, v_uv + reach) + texture(image, v_uv - reach) + texture(image, v_uv + other) + texture(image, v_uv - other);
    fragment = vec4(finish(sun_color * found.r * 0.25), 0.0);
#else
    vec3 end = seen_at(pixel), start = orthographic > 0.0 ? end - eye_forward * dot(end, eye_forward) : vec3(0.0);
    vec3 way = normalize(end - start);
    float far = min(length(end - start), look.y), lit = 0.0;
    float grain = fract(52.9829 * fract(dot(gl_FragCoord.xy, vec2(0.0671106, 0.0058372))));
    for (int n = 0; n < 20; n++) {
        vec4 at = in_shadow_map(start + way * far * (float(n) + grain) / 20.0, vec3(0.0));
        lit += mix(texture(shadow_map, at.xyz), 1.0, at.w) / 20.0;
    }
    float forward = 0.3 + 0.25 / (1.2 - dot(way, sun));  // dust throws light onward
    fragment = vec4(look.x * lit * forward * (1.0 - exp(-far / 12.0)) * 0.2);
#endif
}
#endif

// What has been drawn so far. An offset is from this pixel, in view heights.
#if defined(READS_SCENE) && !defined(VERTEX)
uniform sampler2D scene_color_map, scene_depth_map, mirror_map;

vec2 scene_pixel(vec2 offset) {
    return clamp(gl_FragCoord.xy + offset * view_area.w, view_area.xy + 0.5, view_area.xy + view_area.zw - 0.5);
}

// Relative to the eye.
vec3 seen_at(vec2 pixel) {
    float z = texelFetch(scene_depth_map, ivec2(pixel), 0).r, near = view_lens.x, far = view_lens.y;
    float depth = orthographic > 0.0 ? mix(near, far, z) : near * far / (far - z * (far - near));
    vec2 across = ((pixel - view_area.xy) / view_area.zw * 2.0 - 1.0) * view_lens.zw * (orthographic > 0.0 ? 1.0 : depth);
    return eye_right * across.x + eye_up * across.y + eye_forward * depth;
}

// The light that a picture's colour stands for.
vec3 unfinished(vec3 color) {
#ifdef HDR
    return color / exposure;
#else
    return to_linear(color) / exposure;
#endif
}

vec3 scene_place(vec2 offset) {
    return seen_at(scene_pixel(offset)) + eye;
}

// Metres ahead of the camera.
float scene_depth(vec2 offset) {
    return dot(seen_at(scene_pixel(offset)), eye_forward);
}

vec3 scene_color(vec2 offset) {
    return unfinished(texture(scene_color_map, scene_pixel(offset) / vec2(textureSize(scene_color_map, 0))).rgb);
}

// What a level mirror at the model's height shows.
vec3 mirrored_color(vec2 offset) {
    vec2 at = (scene_pixel(offset) - view_area.xy) / view_area.zw;
    return unfinished(texture(mirror_map, vec2(at.x, 1.0 - at.y)).rgb);
}
#endif

// Everything is drawn relative to the camera, so the eye is at the origin.
layout(std140) uniform View {
    mat4 view_projection;
    mat4 shadow_matrix;                       // of the cascade that is being drawn, or else of the widest
    vec3 sun;            float cascade_count;
    vec3 sun_color;      float exposure;
    vec3 ambient_sky;    float time;
    vec3 ambient_ground; float light_count;
    vec3 haze_color;     float haze_density;
    vec3 eye;            float orthographic;
    vec3 eye_rest;       float unused_1;      // what a float cannot hold of the eye's position
    vec3 eye_right;      float unused_2;
    vec3 eye_up;         float unused_3;
    vec3 eye_forward;    float sky_light;
    vec4 height_fog;                          // density, its level above the eye, and 1 / depth
    vec3 world_wind;     float unused_4;
    vec4 view_lens;                           // near, far, and half the view's width and height a metre away
    vec4 view_area;                           // its corner and size, in the picture's pixels
    vec4 probe_rows[64];                      // as in probes.py
    vec4 cascades[3];                         // its offset from the widest one, and how many times as fine it is
    vec4 cascade_texels;                      // in metres
    vec4 sky_harmonics[9];                    // the light from the sky
    vec4 light_places[8];                     // w is 1 / radius squared
    vec4 light_colors[8];                     // w is 1 for the inverse square law, plus 2 * (1 + its row of shadows)
    vec4 light_cones[8];                      // its strength in a direction is that dotted with xyz, plus w
};

vec3 rotate(vec4 q, vec3 v) {
    return v + 2.0 * cross(q.xyz, cross(q.xyz, v) + q.w * v);
}

// Both follow the sRGB curve to within about 1/255 without pow, which a software renderer pays dearly for.
vec3 to_linear(vec3 c) {
    return c * (c * (c * 0.3053 + 0.6822) + 0.0125);
}

vec3 to_srgb(vec3 c) {
    return c * (1.15908 * inversesqrt(c + 0.002795) - 0.15746);
}

float peak_of(vec3 c) {
    return max(max(c.r, c.g), max(c.b, 0.8));
}

// What to multiply a colour by, so that its peak stays under 1.
float roll_off(float peak) {
    return (peak - 0.64) / ((peak - 0.6) * peak);
}

// Colours up to 0.8 stay as they were painted; brighter ones roll off, and turn white as they go.
vec3 tone_map(vec3 c) {
    float peak = peak_of(c), dimming = roll_off(peak), mapped = peak * dimming;
    return mix(vec3(mapped), c * dimming, 1.0 / (0.2 * (peak - mapped) + 1.0));
}

vec3 finish(vec3 c) {
#ifdef HDR
    return min(c * exposure, 3e4);  // past 65,504 a half float is infinite
#else
    return to_srgb(tone_map(c * exposure));
#endif
}

// The share of a thing at `place` that shows through the haze.
float clarity(vec3 place) {
#ifdef FOG
    float rise = clamp(place.y * height_fog.z, -30.0, 30.0), here = exp(min(height_fog.y * height_fog.z, 30.0));
    float fog = height_fog.x * length(place) * here * (abs(rise) < 0.01 ? 1.0 : (1.0 - exp(-rise)) / rise);
    return exp2(-dot(place, place) * haze_density - fog);
#elif defined(HAZE)
    return exp2(-dot(place, place) * haze_density);
#else
    return 1.0;
#endif
}

// Pictures are stored premultiplied, so that clear pixels leave no fringe when they are filtered.
vec4 picture(sampler2D image, vec2 uv) {
    vec4 found = texture(image, uv);
    return vec4(to_linear(found.rgb / max(found.a, 0.004)), found.a);
}

// Light for blending with ONE, ONE_MINUS_SRC_ALPHA. `cover` is 1 to hide what is behind, 0 to add to it.
vec4 blended(vec3 color, float alpha, float cover, float clear) {
    return vec4(finish(mix(haze_color * cover, color, clear)) * alpha, alpha * cover);
}

// `finish` for the few colours of a quad's corners, in place of each of its pixels: a software renderer's greatest cost.
// It is exact for black and white texels, and near enough between.
struct Paint {
    vec3 gain, white, black;
};

Paint paint_for(vec3 color, float cover, float clear) {
    vec3 hazed = mix(haze_color * cover, color, clear), black = finish(haze_color * cover * (1.0 - clear));
    vec3 white = finish(hazed);
    return Paint(max(to_srgb(hazed * exposure), white) - black, white - black, black);
}

// From a premultiplied texel.
vec3 painted_with(vec4 found, Paint paint) {
    return min(found.rgb * paint.gain, found.a * paint.white) + found.a * paint.black;
}

// Numbers that a `NumberTexture` holds.
vec4 texel(sampler2D map, int n) {
    return texelFetch(map, ivec2(n & 2047, n >> 11), 0);
}

// Whether something at `place` is among the depths that are being drawn: beyond `slab.x`, and up to `slab.y`.
bool in_slab(vec3 place, vec2 slab) {
    float depth = dot(place, eye_forward);
    return depth > slab.x && depth <= slab.y;
}

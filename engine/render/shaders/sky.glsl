// The dome, the sun and panoramas: all at the far plane.
VARYING vec2 v_uv;
uniform float cover, clear;
#if defined(TEXTURED) && !defined(HDR)
#define PAINTED
flat VARYING vec4 v_color;
flat VARYING vec3 v_gain, v_white, v_black;
#else
VARYING vec4 v_color;
#endif

#ifdef DAYLIGHT
VARYING vec3 v_way;
#endif

#ifdef VERTEX
uniform mat4 sky_matrix;
uniform vec4 shift;  // of the layer, for parallax; w scrolls its picture
in vec3 position;
in vec4 color;
in vec2 uv;

void main() {
    v_color = color;
#ifndef TEXTURED
    v_color.rgb = finish(color.rgb);
#endif
#ifdef PAINTED
    Paint paint = paint_for(color.rgb, cover, clear);
    v_gain = paint.gain;
    v_white = paint.white;
    v_black = paint.black;
#endif
#ifdef DAYLIGHT
    v_way = position;
#endif
    v_uv = uv + vec2(shift.w, 0.0);
    vec4 place = sky_matrix * vec4(position + shift.xyz, 0.0);
    gl_Position = vec4(place.xy, 0.0, place.w);  // the pass sets a depth range that puts it at the far plane
}
#else
uniform sampler2D image;
out vec4 fragment;

#ifdef DAYLIGHT
uniform vec3 zenith, horizon, low_haze, true_sun, glow_color;
uniform vec3 clouds;  // their cover, and how far they have drifted

vec3 daylight(vec3 way) {
    float up = max(way.y, 0.0), toward = dot(way, true_sun), sunny = smoothstep(-0.2, 0.0, true_sun.y);
    float side = 0.5 + 0.5 * toward, low = 1.0 / (1.0 + up * (2.0 + up * (50.0 - 30.0 * side)));
    vec3 color = mix(zenith, mix(low_haze, horizon, side), low);
    float near = max(toward, 0.0), halo = 0.012 / (1.03 - near) + 0.0009 / (1.002 - near);
    color += glow_color * halo * near * sunny * (0.4 + low);
    color += glow_color * 14.0 * smoothstep(0.99965, 0.9998, toward);
    color += vec3(0.8, 0.85, 1.0) * (1.0 - sunny) * smoothstep(0.9996, 0.9997, -toward);
    vec3 cell = floor(way * 170.0), spot = fract(way * 170.0) - 0.5;
    float luck = fract(sin(dot(cell, vec3(12.9898, 78.233, 37.719))) * 43758.5453);
    color += (1.0 - sunny) * (1.0 - low) * max(luck - 0.985, 0.0) * 260.0 * max(0.25 - dot(spot, spot), 0.0);
    vec2 at = way.xz / (up + 0.12) * 0.085 + clouds.yz;
    float thick = texture(image, at).r - (0.82 - 0.62 * clouds.x);
    float shade = clamp(0.55 + (thick - texture(image, at + true_sun.xz * 0.012).r + 0.82 - 0.62 * clouds.x) * 3.0, 0.0, 1.0);
    vec3 cloud = mix(mix(zenith, low_haze, 0.55), horizon * 0.6 + glow_color * sunny * (0.45 + 3.0 * halo), shade);
    color = mix(color, cloud, smoothstep(0.0, 0.22, thick) * smoothstep(0.0, 0.14, up) * min(clouds.x * 20.0, 0.92));
    return mix(low_haze, color, smoothstep(-0.015, 0.04, way.y));
}
#endif

void main() {
#if defined(DAYLIGHT)
    fragment = vec4(finish(daylight(normalize(v_way))), 1.0);
#elif defined(RADIANCE)
    fragment = vec4(finish(texture(image, v_uv).rgb), 1.0);
#elif defined(PAINTED)
    vec4 found = texture(image, v_uv);
    fragment = vec4(painted_with(found, Paint(v_gain, v_white, v_black)), found.a * cover) * v_color.a;
#elif defined(TEXTURED)
    vec4 color = picture(image, v_uv) * v_color;
    fragment = blended(color.rgb, color.a, cover, clear);
#else
    fragment = v_color;
#endif
}
#endif

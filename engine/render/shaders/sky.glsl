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
    v_uv = uv + vec2(shift.w, 0.0);
    vec4 place = sky_matrix * vec4(position + shift.xyz, 0.0);
    gl_Position = vec4(place.xy, 0.0, place.w);  // the pass sets a depth range that puts it at the far plane
}
#else
uniform sampler2D image;
out vec4 fragment;

void main() {
#if defined(RADIANCE)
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

VARYING vec3 v_place;

#ifdef VERTEX
in vec2 corner;

void main() {
    v_place = vec3(corner.x * 400.0, -eye.y, corner.y * 400.0);  // places are relative to the eye
    gl_Position = view_projection * vec4(v_place, 1.0);
}
#else
uniform vec3 ink;
out vec4 fragment;

void main() {
    vec2 at = v_place.xz + eye.xz;
    vec2 away = abs(fract(at + 0.5) - 0.5) / fwidth(at);
    float line = max(1.0 - min(away.x, away.y), 0.0) * exp(-length(at) / 12.0);
    fragment = blended(ink, line, 1.0, 1.0);
}
#endif

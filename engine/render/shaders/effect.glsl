// Covers the picture, for a game's own `effect`; or with FLIP turns it over.
VARYING vec2 v_uv;

#ifdef VERTEX
in vec2 corner;

void main() {
    v_uv = corner + 0.5;
    gl_Position = vec4(corner * 2.0, 0.0, 1.0);
}
#else
uniform sampler2D image;
out vec4 fragment;

// OWN

void main() {
#ifdef FLIP
    fragment = vec4(texture(image, vec2(v_uv.x, 1.0 - v_uv.y)).rgb, 1.0);
#else
    fragment = vec4(effect(v_uv), 1.0);
#endif
}
#endif

// Covers the picture, for a game's own `effect`; or with FLIP turns it over.
#ifndef VERTEX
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

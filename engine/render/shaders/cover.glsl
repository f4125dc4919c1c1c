// The vertex stage of each shader that covers the whole picture.
VARYING vec2 v_uv;

#ifdef VERTEX
in vec2 corner;

void main() {
    v_uv = corner + 0.5;
    gl_Position = vec4(corner * 2.0, 0.0, 1.0);
}
#endif

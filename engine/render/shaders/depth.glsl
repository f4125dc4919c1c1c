// Meshes as the sun sees them, for the shadow map.
#ifdef VERTEX
in vec3 position, i_scale;
in vec4 i_place, i_turn;

void main() {
    gl_Position = shadow_matrix * vec4(i_place.xyz + rotate(i_turn, position * i_scale), 1.0);
}
#else
void main() {}
#endif

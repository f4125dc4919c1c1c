// Meshes as the sun sees them, for the shadow map.
#ifdef VERTEX
in vec3 position, i_scale;
in vec4 i_place, i_turn;

void main() {
    vec3 point = position, normal = vec3(0.0);
    deform(point, normal);
    gl_Position = shadow_matrix * vec4(i_place.xyz + rotate(i_turn, point * i_scale), 1.0);
}
#else
void main() {}
#endif

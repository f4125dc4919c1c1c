// Meshes as the sun sees them, for the shadow map.
#ifdef CUTOFF
VARYING UVS v_uv;
VARYING float v_alpha;
#endif

#ifdef VERTEX
void main() {
    vec3 outward;
    gl_Position = shadow_matrix * vec4(placed(outward), 1.0);
#ifdef CUTOFF
    v_uv = ALL_UVS;
    v_alpha = color.a;
#endif
}
#else
uniform sampler2D diffuse_map;
uniform vec4 finishing;

void main() {
#if defined(CUTOFF) && defined(DIFFUSE_MAP)
    if (v_alpha * texture(diffuse_map, uv_of(0, v_uv)).a < finishing.w) discard;
#elif defined(CUTOFF)
    if (v_alpha < finishing.w) discard;
#endif
}
#endif

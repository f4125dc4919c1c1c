// Meshes as a light sees them, for a shadow map; or with SURVEY, as numbers.
#ifdef SURVEY
flat VARYING vec4 v_number;
#endif
#ifdef CUTOFF
VARYING UVS v_uv;
VARYING float v_alpha;
#endif

#ifdef VERTEX
void main() {
    vec3 outward;
#ifdef SURVEY
    gl_Position = view_projection * vec4(placed(outward), 1.0);
    v_number = i_tint.a < 0.0 ? i_tint * vec4(1.0, 1.0, 1.0, -1.0) : vec4(i_place.w);  // an outline's colour
#else
    gl_Position = shadow_matrix * vec4(placed(outward), 1.0);
#endif
#ifdef CUTOFF
    v_uv = ALL_UVS;
    v_alpha = color.a;
#endif
}
#else
uniform sampler2D diffuse_map;
uniform vec4 finishing;
#ifdef SURVEY
out vec4 fragment;
#endif

void main() {
#ifdef SURVEY
    fragment = v_number;
#endif
#if defined(CUTOFF) && defined(DIFFUSE_MAP)
    if (v_alpha * texture(diffuse_map, uv_of(0, v_uv)).a < finishing.w) discard;
#elif defined(CUTOFF)
    if (v_alpha < finishing.w) discard;
#endif
}
#endif

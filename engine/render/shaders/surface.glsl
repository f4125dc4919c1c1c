// What the mesh and the depth shaders share: where each map is read, and a game's own functions.
#ifdef MAPPED
uniform mat3x2 uv_transforms[7];  // for each of `MAPS`
uniform vec3 uv_ways[7];          // whether u and v are mirrored, and whether it reads the second coordinates

vec2 unfolded_uv(int map, vec4 uvs) {
    return uv_transforms[map] * vec3(uv_ways[map].z > 0.0 ? uvs.zw : uvs.xy, 1.0);
}

vec2 uv_of(int map, vec4 uvs) {
    vec2 uv = unfolded_uv(map, uvs);
    return mix(uv, 1.0 - abs(mod(uv, 2.0) - 1.0), uv_ways[map].xy);
}
#else
#define uv_of(map, uvs) (uvs).xy
#endif

#ifdef SECOND_UVS
#define UVS vec4
#define ALL_UVS vec4(uv, second_uv)
#elif defined(MAPPED)
#define UVS vec4
#define ALL_UVS uv.xyxy
#else
#define UVS vec2
#define ALL_UVS uv
#endif

#ifdef VERTEX
in vec3 position, normal, emission, i_scale;
in vec2 uv, second_uv;
in vec4 color, i_turn, i_tint, i_values0, i_values1;
in vec4 i_place;  // w is the glow
#endif
#ifdef VALUES
flat VARYING vec4 v_values0, v_values1;
#endif

// OWN

#ifdef VERTEX
// The vertex relative to the eye. `outward` becomes its normal, in the model's frame.
vec3 placed(out vec3 outward) {
    vec3 point = position;
    outward = normal;
    deform(point, outward);
#ifdef VALUES
    v_values0 = i_values0;
    v_values1 = i_values1;
    take_values();
#endif
#ifdef OWN_VERTEX
    vertex(point, outward, uv);
#endif
    return i_place.xyz + rotate(i_turn, point * i_scale);
}
#endif

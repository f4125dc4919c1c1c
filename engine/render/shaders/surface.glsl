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
in vec4 tangent, color, i_turn, i_tint, i_values0, i_values1;
in vec4 i_place;  // w is the glow
#endif
#ifdef VALUES
flat VARYING vec4 v_values0, v_values1;
#endif

#ifdef FRAMED  // the instance's own frame, for a shader that asks
#ifdef VERTEX
#define own_place i_place.xyz
#define own_turn i_turn
#define own_scale i_scale
#endif
flat VARYING vec3 v_origin, v_scale;
flat VARYING vec4 v_turn;
#ifndef VERTEX
#define own_place v_origin
#define own_turn v_turn
#define own_scale v_scale
#endif

vec3 to_world(vec3 position) {
    return own_place + rotate(own_turn, position * own_scale) + eye;
}

vec3 to_model(vec3 place) {
    return rotate(own_turn * vec4(-1.0, -1.0, -1.0, 1.0), place - eye - own_place) / own_scale;
}

vec3 way_to_model(vec3 way) {
    return rotate(own_turn * vec4(-1.0, -1.0, -1.0, 1.0), way) / own_scale;
}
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
#ifdef FRAMED
    v_origin = i_place.xyz;
    v_turn = i_turn;
    v_scale = i_scale;
#endif
#ifdef OWN_VERTEX
    vertex(point, outward, uv);
#endif
    return i_place.xyz + rotate(i_turn, point * i_scale);
}
#endif

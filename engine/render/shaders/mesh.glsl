// Instanced meshes. Light is worked out at each vertex, or with PER_PIXEL at each pixel.
uniform vec4 finishing;  // specular, shininess, reflection, cutoff
uniform vec4 physical;   // roughness, metallic, reflectance, occlusion strength
uniform vec3 layers;     // transmission, clear coat, and that coat's roughness
uniform float cover, normal_scale;

// Then colours are finished at the vertices, and squared, so that each pixel can mix them much as light mixes.
#if !defined(HDR) && !defined(PER_PIXEL) && !defined(FOG) && !defined(EMISSION_MAP) && (defined(HAZE) || defined(TEXTURED))
#define SQUARED
flat VARYING vec3 v_haze;
#endif

VARYING vec4 v_color;
#if defined(HAZE) || defined(PER_PIXEL)
VARYING vec3 v_place;
#endif
#if defined(PER_PIXEL) || defined(TEXTURED)
VARYING UVS v_uv;
VARYING vec3 v_emission;
#endif
#if defined(PER_PIXEL) && !defined(FACETED)
VARYING vec3 v_normal;
#endif
#ifdef TANGENTS
VARYING vec4 v_tangent;
#endif
#ifdef CUTOFF
VARYING float v_alpha;  // its own, before the entity's tint
#endif

vec3 squared(vec3 c) {
    return c * c;
}

#ifdef VERTEX
void main() {
    vec3 outward, place = placed(outward);
    vec3 facing = normalize(rotate(i_turn, outward / i_scale));
    vec3 shine = (emission + i_place.w) * i_tint.rgb;
    gl_Position = view_projection * vec4(place, 1.0);
    v_color = color * i_tint;
#ifndef OWN_ALPHA
    v_color.a = i_tint.a;
#endif
#ifdef COARSE
    surface(v_color, shine, place + eye, facing, uv);
#endif
#ifdef CUTOFF
    v_alpha = color.a;
#endif
#ifdef TANGENTS
    v_tangent = vec4(rotate(i_turn, deformation * tangent.xyz * i_scale), tangent.w * sign(i_scale.x * i_scale.y * i_scale.z));
#endif
#ifdef WIREFRAME
    v_color = i_tint;
#endif
#ifdef PER_PIXEL
#ifndef FACETED
    v_normal = facing;
#endif
#elif !defined(UNLIT)
#ifdef TWO_SIDED
    facing = faceforward(facing, orthographic > 0.0 ? eye_forward : place, facing);
#endif
    vec3 light = ambient_light(facing) + sun_color * max(dot(facing, sun), 0.0), unused = vec3(0.0);
    add_lamps(place, Finish(facing, facing, unused, 0.0, 1.0), light, unused);
    v_color.rgb *= light;
#endif
#if defined(PER_PIXEL) || defined(TEXTURED)
    v_uv = ALL_UVS;
    v_emission = shine;
#else
    v_color.rgb += shine;
#ifndef HAZE
    v_color.rgb = finish(v_color.rgb);
#endif
#endif
#if defined(HAZE) || defined(PER_PIXEL)
    v_place = place;
#endif
#ifdef SQUARED
    v_haze = squared(finish(haze_color * cover));
#ifdef HAZE
    v_place *= sqrt(haze_density * 0.693);
#endif
#ifdef TEXTURED
    v_color.rgb = squared(to_srgb(min(v_color.rgb * exposure, 8.0)));
    v_emission = squared(finish(shine));
#else
    v_color.rgb = squared(finish(v_color.rgb));
#endif
#endif
}

#else
uniform sampler2D diffuse_map, specular_map, normal_map, emission_map, reflection_map;
uniform sampler2D metallic_roughness_map, occlusion_map;
out vec4 fragment;

vec3 place;  // of this pixel, relative to the eye
UVS uvs;
float see_through = 0.0;

#ifdef SQUARED
#define decoded squared
#else
#define decoded to_linear
#endif

#ifdef PER_PIXEL
// Without tangents, the map's axes come from how its uv changes across the screen.
vec3 bumped(vec3 normal) {
    vec2 uv = uv_of(2, uvs);
#ifdef TANGENTS
    vec3 across = v_tangent.xyz - normal * dot(normal, v_tangent.xyz);
    vec3 down = cross(across, gl_FrontFacing ? normal : -normal) * v_tangent.w;
#else
    vec3 x = cross(normal, dFdx(place)), y = cross(dFdy(place), normal);
    vec3 across = y * dFdx(uv.x) + x * dFdy(uv.x), down = y * dFdx(uv.y) + x * dFdy(uv.y);
#endif
    across *= inversesqrt(max(dot(across, across), 1e-36));
    down *= inversesqrt(max(dot(down, down), 1e-36));
    vec3 tilt = texture(normal_map, uv).xyz * 2.0 - 1.0;
    float side = gl_FrontFacing ? normal_scale : -normal_scale;
    return normalize((across * tilt.x - down * tilt.y) * side + normal * tilt.z);
}

vec3 lit(vec3 color, vec3 normal) {
#ifdef PROBES
    enter_probes(place, normal);
#endif
    vec3 smooth_normal = normal;
    float sunlit = sunlight(place, normal), open = 1.0, gloss = 1.0;
#ifdef NORMAL_MAP
    normal = bumped(normal);
#endif
#ifdef OCCLUSION_MAP
    open = mix(1.0, texture(occlusion_map, uv_of(6, uvs)).r, physical.w);
#endif
#ifdef SPECULAR_MAP
    gloss = texture(specular_map, uv_of(1, uvs)).r;
#endif
    vec3 toward_eye = orthographic > 0.0 ? -eye_forward : -normalize(place), shine = vec3(0.0);
    vec3 light = ambient_light(normal) * open + sun_color * (max(dot(normal, sun), 0.0) * sunlit);
#ifdef PHYSICAL
    vec2 rough_and_metal = physical.xy;
#ifdef METALLIC_ROUGHNESS_MAP
    rough_and_metal *= texture(metallic_roughness_map, uv_of(5, uvs)).gb;
#endif
    float metal = rough_and_metal.y, sheen = physical.z * gloss;
    vec3 head_on = mix(vec3(min(0.04 * sheen, 1.0)), color, metal);
    Finish f = Finish(normal, toward_eye, head_on, mix(min(sheen, 1.0), 1.0, metal), rough_and_metal.x);
    add_lamps(place, f, light, shine);
    shine += sun_color * sunlit * highlight(f, sun) + surroundings(f) * open;
    color *= (1.0 - metal) * (1.0 - 0.04 * sheen);
#ifdef TRANSMISSION  // blending cannot tint what is behind, so the glass's colour is lit in its place
    float edge = 1.0 - abs(dot(normal, toward_eye)), clear = min(color.r, min(color.g, color.b));
    see_through = layers.x * mix(clear, dot(color, vec3(0.333)), 0.5) * (1.0 - pow(edge, 5.0)) * (1.0 - 0.5 * f.roughness);
    color = max(color - see_through, 0.0) * mix(1.0, 0.5, layers.x);
#endif
    color = color * light + shine;
#ifdef CLEARCOAT
    Finish coat = Finish(smooth_normal, toward_eye, vec3(0.04), 1.0, layers.z);
    vec3 unused = vec3(0.0), glaze = sun_color * sunlit * highlight(coat, sun) + surroundings(coat) * open;
    add_lamps(place, coat, unused, glaze);
    color += layers.y * (glaze - color * (0.04 + 0.96 * pow(1.0 - abs(dot(smooth_normal, toward_eye)), 5.0)));
#endif
    return color;
#else
    add_lamps(place, Finish(normal, toward_eye, shine, 0.0, 1.0), light, shine);
    vec3 mirrored = reflect(-toward_eye, normal);
    color *= light;
#ifdef SPECULAR
    gloss *= finishing.x * sunlit * step(0.0, dot(normal, sun));
    color += sun_color * gloss * pow(max(dot(mirrored, sun), 1e-6), finishing.y);
#endif
#ifdef REFLECTION
    float mirror = finishing.z;
#ifdef REFLECTION_MAP
    mirror *= texture(reflection_map, uv_of(4, uvs)).r;
#endif
    color = mix(color, textureLod(sky_map, mirrored, 0.0).rgb, mirror);
#endif
    return color;
#endif
}
#endif

void main() {
    vec4 color = v_color;
    float alpha = 1.0;
#if defined(HAZE) || defined(PER_PIXEL)
    place = v_place;
#endif
#if defined(PER_PIXEL) || defined(TEXTURED)
    vec3 shine = v_emission;
    uvs = v_uv;
#ifdef PROJECTED
    place = seen_at(gl_FragCoord.xy);
    vec3 within = to_model(place + eye), ground = normalize(cross(dFdx(place), dFdy(place)));
    uvs.xy = within.xz + 0.5;
    color.a *= step(max(abs(within.x), abs(within.z)), 0.5) * (1.0 - smoothstep(0.4, 0.5, abs(within.y)));
    color.a *= smoothstep(0.1, 0.4, dot(ground, rotate(own_turn, vec3(0.0, 1.0, 0.0))));
#endif
#ifdef DIFFUSE_MAP
    vec4 found = texture(diffuse_map, uv_of(0, uvs));
#if defined(OWN_ALPHA) || defined(CUTOFF)
    found.rgb /= max(found.a, 0.004);  // only such pictures are premultiplied
    alpha = found.a;
#endif
#ifdef OWN_ALPHA
    color.a *= found.a;
#endif
    color.rgb *= decoded(found.rgb);
#endif
#ifdef EMISSION_MAP
    shine *= to_linear(texture(emission_map, uv_of(3, uvs)).rgb);
#endif
#ifdef PER_PIXEL
#if defined(PROJECTED)
    vec3 normal = ground;
#elif defined(FACETED)
    vec3 normal = normalize(cross(dFdx(place), dFdy(place)));
#else
    vec3 normal = normalize(gl_FrontFacing ? v_normal : -v_normal);
#endif
#ifdef OWN_SURFACE
#ifdef VALUES
    take_values();
#endif
    float before = color.a;
    surface(color, shine, place + eye, normal, uvs.xy);
    alpha *= color.a / max(before, 1e-6);
#endif
#ifndef UNLIT
    color.rgb = lit(color.rgb, normal);
#endif
#endif
    color.rgb += shine;
#endif
#ifdef CUTOFF
    if (alpha * v_alpha < finishing.w) discard;
#endif
#ifdef BLEND
    color.a = clamp(color.a, 0.0, 1.0);  // multisampling reads it beyond a thin triangle's edge
#else
    color.a = 1.0;
#endif
#if defined(SQUARED)
#ifdef TEXTURED
    color.rgb *= roll_off(peak_of(color.rgb));  // `tone_map`, without its turn to white
#endif
#ifdef HAZE
    float depth = dot(v_place, v_place);
    color.rgb = mix(v_haze, color.rgb, 1.0 / (1.0 + depth * (1.0 + depth * (0.35 + depth * 0.37))));  // near `clarity`
#endif
    fragment = vec4(sqrt(max(color.rgb, 0.0)) * color.a, color.a * cover);
#elif defined(HAZE) || defined(PER_PIXEL)
    fragment = blended(color.rgb, color.a, cover, clarity(place));
    fragment.a *= 1.0 - see_through;
#elif defined(TEXTURED)
    fragment = blended(color.rgb, color.a, cover, 1.0);
#else
    fragment = vec4(color.rgb * color.a, color.a * cover);
#endif
}
#endif

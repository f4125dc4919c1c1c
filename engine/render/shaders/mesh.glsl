// Instanced meshes. Light is worked out at each vertex, or with PER_PIXEL at each pixel.
uniform vec4 finishing;  // specular, shininess, reflection, cutoff
uniform float cover;

vec3 diffuse_light(vec3 place, vec3 normal, float sunlit) {
    vec3 light = mix(ambient_ground, ambient_sky, normal.y * 0.5 + 0.5);
    light += sun_color * (max(dot(normal, sun), 0.0) * sunlit);
#ifdef LIGHTS
    for (int n = 0; n < int(light_count); n++) {
        vec3 toward = light_places[n].xyz - place;
        float square = dot(toward, toward) + 1e-6;
        float near = max(1.0 - square * light_places[n].w, 0.0);
        vec3 way = toward * inversesqrt(square);
        float facing = max(dot(normal, way) * 0.8 + 0.2, 0.0);
        float spot = clamp(dot(way, light_cones[n].xyz) + light_cones[n].w, 0.0, 1.0);
        float spread = 1.0 + light_colors[n].w * (square - 0.99);
        light += light_colors[n].rgb * (near * near * near * facing * spot * spot / spread);
    }
#endif
    return light;
}

VARYING vec4 v_color;
#if defined(HAZE) || defined(PER_PIXEL)
VARYING vec3 v_place;
#endif
#if defined(PER_PIXEL) || defined(TEXTURED)
VARYING vec2 v_uv;
VARYING vec3 v_emission;
#endif
#if defined(PER_PIXEL) && !defined(FACETED)
VARYING vec3 v_normal;
#endif

#ifdef VERTEX
in vec3 position, normal, emission;
in vec4 color;
in vec2 uv;
in vec4 i_place;  // w is the glow
in vec4 i_turn, i_tint;
in vec3 i_scale;

void main() {
    vec3 point = position, outward = normal;
    deform(point, outward);
    vec3 place = i_place.xyz + rotate(i_turn, point * i_scale);
    vec3 facing = normalize(rotate(i_turn, outward / i_scale));
    vec3 shine = (emission + i_place.w) * i_tint.rgb;
    gl_Position = view_projection * vec4(place, 1.0);
    v_color = color * i_tint;
#ifdef WIREFRAME
    v_color = i_tint;
#endif
#ifdef PER_PIXEL
#ifndef FACETED
    v_normal = facing;
#endif
#elif !defined(UNLIT)
#ifdef TWO_SIDED
    facing = faceforward(facing, place, facing);
#endif
    v_color.rgb *= diffuse_light(place, facing, 1.0);
#endif
#if defined(PER_PIXEL) || defined(TEXTURED)
    v_uv = uv;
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
}

#else
uniform sampler2D diffuse_map, specular_map, normal_map, emission_map, reflection_map;
uniform sampler2DShadow shadow_map;
uniform samplerCube sky_map;
out vec4 fragment;

// SURFACE

#ifdef PER_PIXEL
float sunlight(vec3 normal) {
#ifdef SHADOWS
    vec3 at = (shadow_matrix * vec4(v_place + (normal * 1.8 + sun) * shadow_texel, 1.0)).xyz;
    float edge = smoothstep(0.85, 1.0, max(max(abs(at.x), abs(at.y)), abs(at.z)));
    vec2 reach = 0.7 / vec2(textureSize(shadow_map, 0));
    at = at * 0.5 + 0.5;
    float lit = texture(shadow_map, at + vec3(reach, 0)) + texture(shadow_map, at - vec3(reach, 0));
    reach.x = -reach.x;
    lit += texture(shadow_map, at + vec3(reach, 0)) + texture(shadow_map, at - vec3(reach, 0));
    return mix(lit * 0.25, 1.0, edge);
#else
    return 1.0;
#endif
}

// The map's axes come from how uv changes across the screen, so that meshes need no tangents.
vec3 bumped(vec3 normal) {
    vec3 x = cross(normal, dFdx(v_place)), y = cross(dFdy(v_place), normal);
    vec3 across = y * dFdx(v_uv.x) + x * dFdy(v_uv.x), down = y * dFdx(v_uv.y) + x * dFdy(v_uv.y);
    float size = inversesqrt(max(max(dot(across, across), dot(down, down)), 1e-30));
    vec3 tilt = texture(normal_map, v_uv).xyz * 2.0 - 1.0;
    return normalize((across * tilt.x - down * tilt.y) * size + normal * tilt.z);
}
#endif

void main() {
    vec4 color = v_color;
#if defined(PER_PIXEL) || defined(TEXTURED)
    vec3 shine = v_emission;
#ifdef DIFFUSE_MAP
    color *= picture(diffuse_map, v_uv);
#endif
#ifdef EMISSION_MAP
    shine *= picture(emission_map, v_uv).rgb;
#endif
#ifdef PER_PIXEL
#ifdef FACETED
    vec3 normal = normalize(cross(dFdx(v_place), dFdy(v_place)));
#else
    vec3 normal = normalize(gl_FrontFacing ? v_normal : -v_normal);
#endif
#ifdef SURFACE
    surface(color, shine, v_place + eye, normal, v_uv);
#endif
#ifndef UNLIT
    float sunlit = sunlight(normal);
#ifdef NORMAL_MAP
    normal = bumped(normal);
#endif
    vec3 mirrored = reflect(normalize(v_place), normal);
    color.rgb *= diffuse_light(v_place, normal, sunlit);
#ifdef SPECULAR
    float gloss = finishing.x * sunlit * step(0.0, dot(normal, sun));
#ifdef SPECULAR_MAP
    gloss *= texture(specular_map, v_uv).r;
#endif
    color.rgb += sun_color * gloss * pow(max(dot(mirrored, sun), 1e-6), finishing.y);
#endif
#ifdef REFLECTION
    float mirror = finishing.z;
#ifdef REFLECTION_MAP
    mirror *= texture(reflection_map, v_uv).r;
#endif
    color.rgb = mix(color.rgb, to_linear(texture(sky_map, mirrored).rgb), mirror);
#endif
#endif
#endif
    color.rgb += shine;
#endif
#ifdef CUTOFF
    if (color.a < finishing.w) discard;
#endif
#ifdef BLEND
    color.a = clamp(color.a, 0.0, 1.0);  // multisampling reads it beyond a thin triangle's edge
#else
    color.a = 1.0;
#endif
#if defined(HAZE) || defined(PER_PIXEL)
    fragment = blended(color.rgb, color.a, cover, clarity(v_place));
#elif defined(TEXTURED)
    fragment = blended(color.rgb, color.a, cover, 1.0);
#else
    fragment = vec4(color.rgb * color.a, color.a * cover);
#endif
}
#endif

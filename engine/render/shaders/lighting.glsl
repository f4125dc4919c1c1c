// The sky, the sun and lamps. A white matte surface that faces a light of strength 1 has the value 1.
struct Finish {
    vec3 normal, toward_eye;
    vec3 head_on;     // what it reflects when it is seen head on
    float grazing;    // and edge on
    float roughness;
};

float indoors = 0.0;  // how much probes stand in for the sky here
#ifdef PROBES
vec3 probed[6];       // their light from +X, -X, +Y and so on, times their shares

void enter_probes(vec3 place, vec3 normal) {
    for (int side = 0; side < 6; side++) {
        probed[side] = vec3(0.0);
    }
    for (int n = 0; n < 64 && probe_rows[n + 2].w > 0.0; n += 8) {
        vec4 middle = probe_rows[n], box = probe_rows[n + 1];
        float blend = probe_rows[n + 2].w;
        vec3 at = place + normal * blend - middle.xyz;  // so that the inside of a wall is within, and its outside is not
        at.xz = vec2(at.x * middle.w - at.z * box.w, at.x * box.w + at.z * middle.w);
        float share = (1.0 - smoothstep(0.0, blend, length(max(abs(at) - box.xyz, 0.0)))) * (1.0 - indoors);
        for (int side = 0; side < 6; side++) {
            probed[side] += probe_rows[n + 2 + side].rgb * share;
        }
        indoors += share;
    }
}
#endif

vec3 outdoor_light(vec3 n) {
#ifdef SKY_LIGHT
    vec3 light = sky_harmonics[0].rgb + sky_harmonics[1].rgb * n.x + sky_harmonics[2].rgb * n.y + sky_harmonics[3].rgb * n.z;
    light += sky_harmonics[4].rgb * (n.x * n.y) + sky_harmonics[5].rgb * (n.y * n.z) + sky_harmonics[6].rgb * (n.x * n.z);
    light += sky_harmonics[7].rgb * (3.0 * n.z * n.z - 1.0) + sky_harmonics[8].rgb * (n.x * n.x - n.y * n.y);
    return max(light, 0.0) * sky_light;
#else
    return mix(ambient_ground, ambient_sky, n.y * 0.5 + 0.5);
#endif
}

vec3 ambient_light(vec3 n) {
#ifdef PROBES
    vec3 shares = n * n, light = outdoor_light(n) * (1.0 - indoors);
    light += (n.x > 0.0 ? probed[0] : probed[1]) * shares.x + (n.y > 0.0 ? probed[2] : probed[3]) * shares.y;
    return light + (n.z > 0.0 ? probed[4] : probed[5]) * shares.z;
#else
    return outdoor_light(n);
#endif
}

#if defined(LAMP_SHADOWS) && !defined(VERTEX)
uniform sampler2DShadow lamp_shadow_map;  // a row of six faces for each lamp, as in lamp_shadows.py

float lamplight(vec3 away, float radius, float row) {
    vec2 size = vec2(textureSize(lamp_shadow_map, 0));
    vec3 far = abs(away);
    int axis = far.x >= max(far.y, far.z) ? 0 : far.y >= far.z ? 1 : 2;
    vec3 own = axis == 0 ? away : axis == 1 ? away.yzx : away.zxy;
    float depth = abs(own.x), side = size.x / 6.0, near = 0.02;
    vec2 at = vec2(-sign(own.x) * own.y, own.z) / depth * 0.485 + 0.5;
    at = (at + vec2(2 * axis + int(own.x < 0.0), row)) * side / size;
    vec3 tested = vec3(at, radius * (depth - near) / (depth * (radius - near))), reach = vec3(0.8 / size, 0.0);
    float lit = texture(lamp_shadow_map, tested + reach) + texture(lamp_shadow_map, tested - reach);
    reach.x = -reach.x;
    return 0.25 * (lit + texture(lamp_shadow_map, tested + reach) + texture(lamp_shadow_map, tested - reach));
}
#endif

// glTF's highlight: GGX, with Smith's shadowing and Schlick's Fresnel term.
vec3 highlight(Finish f, vec3 way) {
    vec3 half_way = normalize(way + f.toward_eye);
    float lit = max(dot(f.normal, way), 0.0), seen = abs(dot(f.normal, f.toward_eye)) + 1e-4;
    float alpha = max(f.roughness * f.roughness, 0.004), peak = dot(f.normal, half_way);
    float spread = alpha / (peak * peak * (alpha * alpha - 1.0) + 1.0);
    float visible = 0.5 / mix(2.0 * lit * seen, lit + seen, alpha);
    float edge = 1.0 - max(dot(half_way, way), 0.0);
    return mix(f.head_on, vec3(f.grazing), edge * edge * edge * edge * edge) * min(spread * spread * visible * lit, 400.0);
}

// `at` is a place and 1 / radius squared; `color.w` is 1 for the inverse square law; `cone` dotted with a way gives its share.
void add_lamp(vec4 at, vec4 color, vec4 cone, vec3 place, Finish f, inout vec3 diffuse, inout vec3 shine) {
    vec3 toward = at.xyz - place;
    float square = dot(toward, toward) + 1e-6, near = max(1.0 - square * at.w, 0.0);
    vec3 way = toward * inversesqrt(square);
    float spot = clamp(dot(way, cone.xyz) + cone.w, 0.0, 1.0), facing = dot(f.normal, way);
#ifdef LAMP_SHADOWS
    float row = floor(color.w / 2.0) - 1.0;
    color.w = mod(color.w, 2.0);
#ifndef VERTEX
    if (row >= 0.0 && near * spot > 0.0) {
        float texel_size = sqrt(square) * 12.0 / float(textureSize(lamp_shadow_map, 0).x);
        near *= pow(lamplight((f.normal * 1.8 + way) * texel_size - toward, inversesqrt(at.w), row) + 1e-9, 0.3333);
    }
#endif
#endif
    vec3 light = color.rgb * (near * near * near * spot * spot / (1.0 + color.w * (square - 0.99)));
    diffuse += light * max(mix(facing * 0.8 + 0.2, facing, color.w), 0.0);  // a game's lamp wraps round a little
#if defined(PHYSICAL) && defined(PER_PIXEL)
    shine += light * highlight(f, way);
#endif
}

#ifdef CLUSTERS
uniform sampler2D cluster_map;  // as in clusters.py
#endif

void add_lamps(vec3 place, Finish f, inout vec3 diffuse, inout vec3 shine) {
#if defined(CLUSTERS)
    vec4 clip = view_projection * vec4(place, 1.0);
    vec2 tile = clamp(floor((clip.xy / clip.w * 0.5 + 0.5) * 16.0), 0.0, 15.0);
    float slice = clamp(floor(log2(max(dot(place, eye_forward), 1e-3)) * texel(cluster_map, 0).x), 0.0, 15.0);
    ivec2 list = ivec2(texel(cluster_map, 1 + int(tile.x + 16.0 * tile.y + 256.0 * slice)).xy);
    for (int n = list.x; n < list.y; n++) {
        int lamp = int(texel(cluster_map, n >> 2)[n & 3]);
        add_lamp(texel(cluster_map, lamp), texel(cluster_map, lamp + 1), texel(cluster_map, lamp + 2), place, f, diffuse, shine);
    }
#elif defined(FEW_LIGHTS)  // with no loop, which a software renderer pays dearly for; unused ones are black
    add_lamp(light_places[0], light_colors[0], light_cones[0], place, f, diffuse, shine);
    add_lamp(light_places[1], light_colors[1], light_cones[1], place, f, diffuse, shine);
    add_lamp(light_places[2], light_colors[2], light_cones[2], place, f, diffuse, shine);
#elif defined(LIGHTS)
    for (int n = 0; n < int(light_count); n++) {
        add_lamp(light_places[n], light_colors[n], light_cones[n], place, f, diffuse, shine);
    }
#endif
}

#ifndef VERTEX
uniform sampler2DShadow shadow_map;  // the cascades side by side, the finest first
uniform samplerCube sky_map;

// Where a place is in the shadow map, and how far it has faded out at the map's edge.
vec4 in_shadow_map(vec3 place, vec3 normal) {
    vec3 widest = (shadow_matrix * vec4(place, 1.0)).xyz;
    int n = int(cascade_count) - 1;
    for (int finer = n - 1; finer >= 0; finer--) {
        vec2 within = abs(widest.xy * cascades[finer].w + cascades[finer].xy);
        n = max(within.x, within.y) < 0.97 ? finer : n;
    }
    vec3 at = widest + (shadow_matrix * vec4((normal * 1.8 + sun) * cascade_texels[n], 0.0)).xyz;
    at = (at * vec3(cascades[n].ww, 1.0) + cascades[n].xyz) * 0.5 + 0.5;
    at.x = (clamp(at.x, 0.002, 0.998) + float(n)) / cascade_count;
    return vec4(at, smoothstep(0.85, 1.0, max(max(abs(widest.x), abs(widest.y)), abs(widest.z))));
}

float sunlight(vec3 place, vec3 normal) {
#ifdef SHADOWS
    vec4 found = in_shadow_map(place, normal);
    vec3 at = found.xyz;
    vec2 reach = 0.7 / vec2(textureSize(shadow_map, 0));
    float lit = texture(shadow_map, at + vec3(reach, 0)) + texture(shadow_map, at - vec3(reach, 0));
    reach.x = -reach.x;
    lit += texture(shadow_map, at + vec3(reach, 0)) + texture(shadow_map, at - vec3(reach, 0));
    return mix(lit * 0.25, 1.0, found.w);
#else
    return 1.0 - indoors;
#endif
}

// What a surface reflects of its surroundings. The rougher it is, the more that is the light which a matte one gets.
vec3 surroundings(Finish f) {
    vec3 way = normalize(mix(reflect(-f.toward_eye, f.normal), f.normal, f.roughness * f.roughness * f.roughness));
    vec3 light = ambient_light(way);
#ifdef REFLECTION
    float blur = log2(1.0 + 200.0 * f.roughness * f.roughness);
#ifndef FINE
    blur -= 1.0;  // its cube map is half as wide
#endif
    vec3 sky = textureLod(sky_map, way, blur).rgb;
#ifdef SKY_LIGHT
    light = mix(sky * sky_light, light, max(smoothstep(0.4, 0.9, f.roughness), indoors));
#else
    light = mix(sky, light, max(smoothstep(0.0, 0.6, f.roughness), indoors));
#endif
#endif
    float edge = 1.0 - abs(dot(f.normal, f.toward_eye)), polish = 1.0 - f.roughness;
    vec3 share = mix(f.head_on, max(vec3(f.grazing * polish), f.head_on), edge * edge * edge * edge * edge);
    return light * share * (1.0 - 0.3 * f.roughness * f.roughness);
}
#endif

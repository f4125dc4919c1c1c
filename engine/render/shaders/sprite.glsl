// A quad for each instance. Particles share the fragment shader.
VARYING vec2 v_uv;
flat VARYING vec4 v_color;
#ifdef HDR
flat VARYING float v_clarity;
#else
flat VARYING vec3 v_gain, v_white, v_black;
#endif
#ifdef PARTICLES
uniform vec4 kind[8];  // its four colours, and then as named below
#define cover kind[7].w
#else
uniform float cover;
#endif
flat VARYING float v_cover;
#ifdef READS_SCENE
uniform float softness;
VARYING float v_depth;
#endif

#ifdef VERTEX
void hand_on(float clear) {
    v_cover = cover;
#ifdef HDR
    v_clarity = clear;
#else
    Paint paint = paint_for(v_color.rgb, cover, clear);
    v_gain = paint.gain;
    v_white = paint.white;
    v_black = paint.black;
#endif
}

in vec2 corner;  // -0.5 to 0.5
#ifdef PARTICLES
uniform vec2 slab;
uniform float nearest;
in vec4 i_birth;            // position and time
in vec4 i_motion;           // velocity and life
in vec4 i_tint;
in vec2 i_extra;            // scale, and a random number

void main() {
    vec4 sizes = kind[4], acceleration = kind[5];  // whose w is the drag
    vec4 look = kind[6];                           // spin, streak, the sheet's columns and rows
    vec2 keys = kind[7].xy;                        // how many colours and sizes there are
    bool level = kind[7].z > 0.0;
    float age = time - i_birth.w, done = age / i_motion.w, drag = acceleration.w;
    float kept = exp(-drag * age), coasted = drag > 1e-3 ? (1.0 - kept) / drag : age;
    float fallen = drag > 1e-3 ? (age - coasted) / drag : age * age * 0.5;
    vec3 place = (i_birth.xyz - eye) - eye_rest + i_motion.xyz * coasted + acceleration.xyz * fallen;

    vec2 at = clamp(done, 0.0, 1.0) * (keys - 1.0);
    ivec2 key = ivec2(at), next = min(key + 1, 3);
    v_color = mix(kind[key.x], kind[next.x], fract(at.x)) * i_tint;
    float size = mix(sizes[key.y], sizes[next.y], fract(at.y)) * i_extra.x;
    v_color.a *= smoothstep(nearest - 0.7, nearest, length(place) / max(size, 1e-6));  // so that none fills the view

    float angle = look.x == 0.0 ? 0.0 : 40.0 * i_extra.y + look.x * age * (i_extra.y * 2.0 - 1.0);
    vec2 turned = mat2(cos(angle), sin(angle), -sin(angle), cos(angle)) * corner * size;
    vec3 offset = level ? vec3(turned.x, 0.0, -turned.y) : eye_right * turned.x + eye_up * turned.y;
    if (look.y > 0.0) {
        vec3 path = (i_motion.xyz * kept + acceleration.xyz * coasted) * look.y + vec3(0.0, 1e-6, 1e-7);
        vec3 side = normalize(cross(path, place));
        offset = side * corner.x * size + (path + normalize(cross(place, side)) * size) * corner.y;
    }
    float frame = min(floor(done * look.z * look.w), look.z * look.w - 1.0);
    v_uv = (vec2(0.5 + corner.x, 0.5 - corner.y) + vec2(mod(frame, look.z), floor(frame / look.z))) / look.zw;
#ifdef LIT
    vec3 toward = -eye_forward, up = vec3(0.0, 1.0, 0.0), unused = vec3(0.0), lamps = vec3(0.0);
#ifdef PROBES
    enter_probes(place, unused);
#endif
    add_lamps(place, Finish(unused, toward, unused, 0.0, 1.0), lamps, unused);  // with no normal, it gets a fifth
    v_color.rgb *= ambient_light(normalize(toward + up * 1.01)) + sun_color * 0.7 * (1.0 - indoors) + lamps * 3.0;
#endif
#ifdef READS_SCENE
    v_depth = dot(place + offset, eye_forward);
#endif
    hand_on(clarity(place));
    bool alive = i_motion.w > 0.0 && done >= 0.0 && done < 1.0 && v_color.a > 0.0 && in_slab(place, slab);
    gl_Position = alive ? view_projection * vec4(place + offset, 1.0) : vec4(2.0, 2.0, 2.0, 1.0);
}
#else
in vec3 i_centre, i_across, i_up;
in vec4 i_frame, i_color;

void main() {
    vec3 place = i_centre + i_across * corner.x + i_up * corner.y;
    v_uv = mix(i_frame.xy, i_frame.zw, vec2(0.5 + corner.x, 0.5 - corner.y));
    v_color = i_color;
    hand_on(clarity(i_centre));
#if defined(CASTER)
    gl_Position = shadow_matrix * vec4(place, 1.0);
#elif defined(ON_SCREEN)
    gl_Position = vec4(place, 1.0);
#else
    gl_Position = view_projection * vec4(place, 1.0);
#endif
}
#endif

#else
uniform sampler2D image;
out vec4 fragment;

void main() {
    vec4 found = texture(image, v_uv);
    float opacity = v_color.a;
#ifdef READS_SCENE
    opacity *= smoothstep(0.0, softness, scene_depth(vec2(0.0)) - v_depth);
#endif
#ifdef CUTOFF
    if (found.a * opacity < 0.5) discard;
    found /= found.a;
    opacity = 1.0;
#endif
#ifdef HDR
    vec3 color = to_linear(found.rgb / max(found.a, 0.004)) * v_color.rgb;
    fragment = blended(color, found.a * opacity, v_cover, v_clarity);
#else
    fragment = vec4(painted_with(found, Paint(v_gain, v_white, v_black)), found.a * v_cover) * opacity;
#endif
}
#endif

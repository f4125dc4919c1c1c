// Mist that drifts near the ground, marched from the eye to whatever is behind each pixel. Spot lights show in it.
uniform sampler2D grain;
uniform float thickness;

const int STEPS = 12;
const float REACH = 80.0, EYE_HEIGHT = 4.0;  // metres

void vertex(inout vec3 position, inout vec3 normal, vec2 uv) {
    position = to_model(eye + position * 2.4);
}

vec3 lamplight_at(vec3 offset) {
    vec3 light = vec3(0.0);
    for (int n = 0; n < min(int(light_count), 6); n++) {
        vec3 toward = light_places[n].xyz - offset;
        float square = dot(toward, toward) + 1e-4;
        float spot = clamp(dot(toward * inversesqrt(square), light_cones[n].xyz) + light_cones[n].w, 0.0, 1.0);
        light += light_colors[n].rgb * spot * spot * max(1.0 - square * light_places[n].w, 0.0) / (1.0 + square * 0.01);
    }
    return light;
}

void surface(inout vec4 color, inout vec3 glow, vec3 place, inout vec3 normal, vec2 uv) {
    vec3 end = scene_place(vec2(0.0)) - eye, way = normalize(end), light = vec3(0.0);
    float stride = min(length(end), REACH) / float(STEPS), clear = 1.0;
    float jitter = fract(52.9829 * fract(dot(gl_FragCoord.xy, vec2(0.0671106, 0.0058372))));
    vec3 daylight = haze_color * 1.1 + sun_color * 0.5 * pow(max(dot(way, normalize(sun * vec3(3.0, 0.3, 3.0))), 0.0), 4.0);
    for (int n = 0; n < STEPS; n++) {
        vec3 offset = way * stride * (float(n) + jitter);
        vec2 drifted = (eye.xz + offset.xz - world_wind.xz * time * 1.5) * 0.006 + offset.y * 0.004;
        float bank = smoothstep(0.38, 0.72, textureLod(grain, drifted, 1.0).r);
        float low = exp(-max(offset.y + EYE_HEIGHT, 0.0) / 3.0);
        float hidden = 1.0 - exp(-thickness * stride * (0.006 + 0.085 * bank * low) * smoothstep(3.0, 18.0, length(offset)));
        light += clear * hidden * (daylight + lamplight_at(offset) * 0.35);
        clear *= 1.0 - hidden;
    }
    color = vec4(light / max(1.0 - clear, 1e-4), 1.0 - clear);
}

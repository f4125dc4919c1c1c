// A ship has its true size up to 45 m from the eye. By 320 m it is 2.6 times as large, and thicker still, so that it
// shows even head on. One that would fly through the camera shrinks away instead.
uniform float clearance;  // metres from the eye, within which it shrinks

float farness(vec3 place) {
    return clamp((distance(place, eye) - 45.0) / 275.0, 0.0, 1.0);
}

void vertex(inout vec3 position, inout vec3 normal, vec2 uv) {
    vec3 middle = to_world(vec3(0.0));
    position *= 1.0 + vec3(1.6, 2.8, 1.6) * farness(middle);
    position *= smoothstep(0.6 * clearance - 1.0, clearance, distance(middle, eye));
}

void surface(inout vec4 color, inout vec3 glow, vec3 place, inout vec3 normal, vec2 uv) {
    glow += color.rgb * 0.55 * farness(place);
}

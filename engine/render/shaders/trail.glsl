// A strip that faces the camera, with two vertices for each point of a path.
VARYING vec4 v_color;
VARYING float v_across, v_depth;

#ifdef VERTEX
uniform sampler2D image;  // a path in each row, head first
uniform vec2 ages;        // of the second point, and from each point to the next
uniform int last;
uniform float pixel;      // its width a metre from the eye
in vec4 i_color;
in vec3 i_look;           // width, seconds and glow

vec3 point(int n) {
    return texelFetch(image, ivec2(clamp(n, 0, last), gl_InstanceID), 0).xyz;
}

void main() {
    int n = gl_VertexID / 2;
    vec3 place = point(n), side = cross(point(n - 1) - point(n + 1), place);
    float left = max(1.0 - (n == 0 ? 0.0 : ages.x + ages.y * float(n - 1)) / i_look.y, 0.0);
    float away = length(place), width = i_look.x * (n == 0 ? 0.5 : 0.35 + 0.65 * left);
    float drawn = max(width, away * pixel * 2.2);  // any thinner and it would break into dots
    float alpha = i_color.a * left * sqrt(width / drawn) * clarity(place) * smoothstep(6.0, 30.0, away / i_look.x);
#ifdef HDR
    v_color = vec4(finish(i_color.rgb * (1.0 + 8.0 * i_look.z * left * left)), alpha);  // bright enough to bloom
#else
    v_color = vec4(finish(i_color.rgb * (1.0 + i_look.z * left * left)), alpha);
#endif
    v_depth = dot(place, eye_forward);
    v_across = float(gl_VertexID % 2) * 2.0 - 1.0;
    gl_Position = view_projection * vec4(place + side * (v_across * drawn * 0.5 / max(length(side), 1e-6)), 1.0);
}
#else
uniform vec2 slab;
out vec4 fragment;

void main() {
    float alpha = v_color.a * max(1.0 - v_across * v_across, 0.0) * float(v_depth > slab.x && v_depth <= slab.y);
#ifdef HDR
    alpha *= alpha;  // light adds up linearly here, which would make faint parts look solid
#endif
    // It hides some of what is behind, so that a crowd of them keeps its colour and does not add up to white.
    fragment = vec4(v_color.rgb, 0.6) * alpha;
}
#endif

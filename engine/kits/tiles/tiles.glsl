// One piece of a tile map's picture, lying level or UPRIGHT. With DARK, light and a veil come from a map of their own.
VARYING vec2 v_uv;
#ifdef DARK
VARYING vec2 v_light, v_veil;
#endif

#ifdef VERTEX
uniform vec4 area;        // least x and z, then greatest, from the eye
uniform float level;
uniform vec4 light_area;  // least x and z, then the size
uniform vec4 veil_area;
in vec2 corner;

void main() {
    v_uv = corner + 0.5;
    vec2 place = vec2(corner.x < 0.0 ? area.x : area.z, corner.y < 0.0 ? area.y : area.w);  // exact, so no cracks
#ifdef DARK
    v_light = (place - light_area.xy) / light_area.zw;
    v_veil = (place - veil_area.xy) / veil_area.zw;
#endif
    v_uv = mix(vec2(1e-5), vec2(1.0 - 1e-5), v_uv);
#ifdef UPRIGHT
    gl_Position = view_projection * vec4(place.x, -place.y, level, 1.0);
#else
    gl_Position = view_projection * vec4(place.x, level, place.y, 1.0);
#endif
}
#else
uniform sampler2D image, light_map, veil;
out vec4 fragment;

void main() {
    vec4 color = texture(image, v_uv);
#ifdef UPRIGHT
    if (color.a == 0.0) discard;  // so that it hides nothing behind it
#endif
#ifdef DARK
    vec4 light = texture(light_map, v_light);
    color *= light.a;
#ifdef LOWEST
    color += texture(veil, v_veil) * (1.0 - color.a);
#endif
    color.rgb = min(color.rgb * light.rgb * 2.0, color.a);  // or tone mapping would bleach what is brightly lit
#endif
#ifdef HDR
    color.rgb = to_linear(color.rgb / max(color.a, 0.004)) * (exposure * color.a);
#endif
    fragment = color;
}
#endif

// A rock's relief at two scales, so that it has a surface from afar and from near. The quality "low" goes without.
uniform sampler2D grit, slopes;
uniform float far;  // 1 for the simpler levels, which have no diffuse map

void surface(inout vec4 color, inout vec3 glow, vec3 place, inout vec3 normal, vec2 uv) {
#ifdef COARSE
    color.rgb *= mix(1.0, 0.58, far);  // as dark as that is, on the whole
#else
    color.rgb *= mix(vec3(1.0), to_linear(texture(grit, uv).rrr), far);
    color.rgb *= 0.45 + 0.75 * texture(grit, uv * 5.3).r;
    vec2 slope = texture(slopes, uv).xy * 2.0 - 1.0 + 0.6 * (texture(slopes, uv * 5.3).xy * 2.0 - 1.0);
    vec3 x = cross(normal, dFdx(place)), y = cross(dFdy(place), normal);
    vec3 across = y * dFdx(uv.x) + x * dFdy(uv.x), down = y * dFdx(uv.y) + x * dFdy(uv.y);
    across *= inversesqrt(max(dot(across, across), 1e-30));
    down *= inversesqrt(max(dot(down, down), 1e-30));
    normal = normalize(normal + 1.2 * (across * slope.x - down * slope.y));
#endif
}

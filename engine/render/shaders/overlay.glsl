// The HUD, in pixels from the top left. For a shape, uv is pixels from its centre.
VARYING vec4 v_color;
#ifndef PLAIN
VARYING vec2 v_uv;
flat VARYING vec4 v_shape;  // half width (0 for a picture), half height or half angle, corner radius, outline
#endif

#ifdef VERTEX
uniform vec2 size;
in vec2 position, uv;
in vec4 color, shape;

void main() {
    v_color = vec4(color.rgb * color.a, color.a);
#ifndef PLAIN
    v_uv = uv;
    v_shape = shape;
#endif
    gl_Position = vec4((position / size * 2.0 - 1.0) * vec2(1.0, -1.0), 0.0, 1.0);
}
#else
uniform sampler2D image;
out vec4 fragment;

void main() {
#ifdef PLAIN
    fragment = v_color;
#elif defined(PICTURE)
    fragment = v_color * textureLod(image, v_uv, v_shape.y);
#else
    if (v_shape.x == 0.0) {  // a letter, whose uv is in the atlas's pixels
        fragment = v_color * texelFetch(image, ivec2(v_uv), 0);
        return;
    }
    float gap;
    if (v_shape.z < 0.0) {  // an arc, which is centred on +x
        vec2 at = vec2(v_uv.x, abs(v_uv.y));
        float past = v_shape.y < 3.14 ? dot(at, vec2(-sin(v_shape.y), cos(v_shape.y))) : -1.0;
        gap = max(abs(length(at) - v_shape.x + v_shape.w * 0.5) - v_shape.w * 0.5, past);
    } else {
        vec2 over = abs(v_uv) - v_shape.xy + v_shape.z;
        gap = length(max(over, 0.0)) + min(max(over.x, over.y), 0.0) - v_shape.z;
        if (v_shape.w > 0.0) gap = abs(gap + v_shape.w * 0.5) - v_shape.w * 0.5;
    }
    fragment = v_color * clamp(0.5 - gap, 0.0, 1.0);
#endif
}
#endif

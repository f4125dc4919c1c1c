// Passes each colour of a finished frame through a matrix, in linear light.
#ifndef VERTEX
uniform sampler2D image;
uniform mat3 correction;
out vec4 fragment;

void main() {
    vec3 color = correction * pow(texture(image, v_uv).rgb, vec3(2.2));
    fragment = vec4(pow(clamp(color, 0.0, 1.0), vec3(1.0 / 2.2)), 1.0);
}
#endif

// What is done to a vertex before its instance's place, turn and scale: morph targets, bones, and a parent's skew.
mat3 deformation = mat3(1.0);  // what was done to directions along the surface

#if defined(VERTEX) && defined(DEFORMED)
in float i_pose;  // where the instance's numbers start in `pose_map`
uniform sampler2D pose_map, morph_map;

mat3x4 matrix_at(int n) {
    return mat3x4(texel(pose_map, n), texel(pose_map, n + 1), texel(pose_map, n + 2));
}

#ifdef SKINNED
in vec4 joints, weights, more_joints, more_weights;
uniform ivec3 morphs;  // the number of targets, and the texel and the place after it at which their weights start

mat3x4 bone(float joint) {
    return matrix_at(int(i_pose + 3.0 * joint));
}
#endif

void deform(inout vec3 position, inout vec3 normal) {
#ifdef MORPHED
    for (int n = 0; n < morphs.x; n++) {
        int place = morphs.z + n;
        float weight = texel(pose_map, int(i_pose) + morphs.y + (place >> 2))[place & 3];
        if (weight != 0.0) {
            position += weight * texel(morph_map, 2 * (gl_VertexID * morphs.x + n)).xyz;
            normal += weight * texel(morph_map, 2 * (gl_VertexID * morphs.x + n) + 1).xyz;
        }
    }
#endif
#ifdef SKINNED
    mat3x4 matrix = bone(joints.x) * weights.x;
#ifdef TWO_JOINTS
    matrix += bone(joints.y) * weights.y;
#endif
#ifdef FOUR_JOINTS
    matrix += bone(joints.z) * weights.z + bone(joints.w) * weights.w;
#endif
#ifdef EIGHT_JOINTS
    for (int n = 0; n < 4; n++) {
        matrix += bone(more_joints[n]) * more_weights[n];
    }
#endif
#else
    mat3x4 matrix = matrix_at(int(i_pose));
#endif
    vec3 x = matrix[0].xyz, y = matrix[1].xyz, z = matrix[2].xyz;
    deformation = transpose(mat3(x, y, z));
    position = vec4(position, 1.0) * matrix;
    normal = normal * mat3(cross(y, z), cross(z, x), cross(x, y)) * sign(dot(x, cross(y, z)));
}
#else
void deform(inout vec3 position, inout vec3 normal) {}
#endif

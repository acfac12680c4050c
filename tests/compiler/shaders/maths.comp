#version 450
// Matrices, layouts and built-in functions.
struct Light { vec3 place; mat2x3 turn[2]; bool on; };
layout(binding = 0, row_major) uniform Scene { mat3 view; Light lights[2]; };
layout(binding = 1) buffer Data { vec3 v; uvec2 bits; Light copy; };
uniform float scale;

void main()
{
    int e;
    uint carry;
    vec3 n = normalize(inverse(view) * v);

    v = refract(n, cross(n, v), scale) + atan(v, n) + frexp(v[bits.x], e);
    bits = uvec2(packSnorm4x8(v.xyzx), uaddCarry(bits.x, bits.y, carry)) + carry + e;
    copy = lights[bits.y & 1u];
}

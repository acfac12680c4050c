#version 450
// A fan of triangles for each instance, made from the vertex's number alone.

layout(location = 0) in mat2 turn;
layout(location = 2) in vec2 centre;
layout(location = 3) in vec4 tint;
layout(location = 0) out vec4 value;

void main()
{
    const vec2 CORNERS[5] = {{1, 0}, {0.25, 1}, {-1, 0.5}, {-0.75, -0.75}, {0.5, -1}};
    int triangle = gl_VertexIndex / 3;
    int corner = gl_VertexIndex % 3;
    vec2 place = corner == 0 ? vec2(0) : CORNERS[(triangle + corner) % 5];

    gl_Position = vec4(centre + turn * place, 0, 1);
    value = vec4(tint.rgb * (corner == 0 ? 1.0 : 0.5), fract(float(gl_InstanceIndex) * 0.17));
}

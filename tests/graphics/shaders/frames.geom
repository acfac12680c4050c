#version 450
// Turns a triangle into a frame, which is one strip, and every other one gets a core too.

layout(triangles) in;
layout(triangle_strip, max_vertices = 11) out;
layout(push_constant) uniform Push { float hole; };
layout(location = 0) in vec4 given[];
layout(location = 0) out vec4 value;

void emit(int corner, float size, vec4 colour)
{
    vec4 middle = (gl_in[0].gl_Position + gl_in[1].gl_Position + gl_in[2].gl_Position) / 3.0;

    gl_Position = mix(middle, gl_in[corner].gl_Position, size);
    value = colour;
    EmitVertex();
}

void main()
{
    for (int i = 0; i < 4; i++) {
        emit(i % 3, 1.0, given[i % 3]);
        emit(i % 3, hole, 1.0 - given[i % 3]);
    }
    EndPrimitive();

    if (gl_PrimitiveIDIn % 2 == 0)
        for (int i = 0; i < 3; i++)
            emit(i, 0.6 * hole, given[i].abgr);
}

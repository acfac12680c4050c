#version 450
// Inputs that are chosen at run time.
layout(triangles) in;
layout(triangle_strip, max_vertices = 3) out;
layout(location = 0) in vec2 places[];
layout(location = 0, component = 1) out vec2 place;

void main()
{
    for (int i = 0; i < 3; i++) {
        gl_Position = gl_in[i].gl_Position;
        place = places[i] + gl_in[i].gl_Position[gl_PrimitiveIDIn & 3];
        EmitVertex();
    }
    EndPrimitive();
}

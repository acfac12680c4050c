#version 450
// One value, to be interpolated in each of the three ways, and an integer.

layout(location = 0) in vec4 position;
layout(location = 1) in vec4 given;
layout(location = 0) out float corrected;
layout(location = 1) noperspective out float linear;
layout(location = 2) flat out float constant;
layout(location = 3) flat out int vertex;

void main()
{
    gl_Position = position;
    corrected = linear = constant = given.x;
    vertex = gl_VertexIndex;
}

#version 450
// Two variables in one location, and an array whose indices are known only at run time.

layout(push_constant) uniform Push { int turn; };
layout(location = 0) in vec4 position;
layout(location = 1, component = 0) in float first;
layout(location = 1, component = 1) in vec3 rest;
layout(location = 0, component = 0) out vec2 low;
layout(location = 0, component = 3) out float high;
layout(location = 1) out float turned[3];

void main()
{
    gl_Position = position;
    low = rest.xy;
    high = first;
    for (int i = 0; i < 3; i++)
        turned[(i + turn + gl_VertexIndex) % 3] = rest[i];
}

#version 450

layout(location = 0, component = 0) in vec2 low;
layout(location = 0, component = 3) in float high;
layout(location = 1) in float turned[3];
layout(location = 0) out vec4 colour;

void main()
{
    colour = vec4(low.y, high, turned[int(gl_FragCoord.x) / 5 % 3], low.x);
}

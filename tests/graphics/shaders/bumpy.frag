#version 450

layout(location = 0) in vec4 value;
layout(location = 0) out vec4 colour;

void main()
{
    colour = value;
    gl_FragDepth = gl_FragCoord.z * (0.6 + 0.4 * sin(20.0 * value.r));
}

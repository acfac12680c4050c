#version 450

layout(location = 0) in vec3 parts;
layout(location = 1) flat in float constant;
layout(location = 0) out vec4 colour;

void main()
{
    colour = vec4(parts.x, parts.y / parts.z, constant, 0);
}

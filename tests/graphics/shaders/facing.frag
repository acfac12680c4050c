#version 450

layout(location = 0) in vec4 value;
layout(location = 0) out vec4 colour;

void main()
{
    colour = vec4(value.rg, gl_FrontFacing, float(gl_PrimitiveID * 3 % 8) / 7.0);
}

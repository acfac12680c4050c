#version 450

layout(location = 0) in float corrected;
layout(location = 1) noperspective in float linear;
layout(location = 2) flat in float constant;
layout(location = 3) flat in int vertex;
layout(location = 0) out vec4 colour;

void main()
{
    colour = vec4(corrected, linear, constant, float(vertex * 5 % 16) / 15.0);
}

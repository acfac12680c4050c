#version 450

layout(binding = 1) uniform sampler2D picture;
layout(location = 0) in vec4 value;
layout(location = 0) out vec4 colour;

void main()
{
    colour = textureLod(picture, 2.0 * value.xy, 9.0 * value.z - 2.0);
}

#version 450

layout(binding = 1) uniform sampler2D picture;
layout(location = 0) in vec4 value;
layout(location = 0) out vec4 colour;

void main()
{
    colour = textureProj(picture, vec3(value.xy, 0.5 + value.z));
}

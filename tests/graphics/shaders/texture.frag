#version 450

layout(binding = 1) uniform sampler2D picture;
layout(location = 0) in vec4 value;
layout(location = 0) out vec4 colour;

void main()
{
    colour = texture(picture, 4.0 * value.xy - 1.5);
}

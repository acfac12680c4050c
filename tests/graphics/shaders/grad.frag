#version 450

layout(binding = 1) uniform sampler2D picture;
layout(push_constant) uniform Push { float bias; };
layout(location = 0) in vec4 value;
layout(location = 0) out vec4 colour;

void main()
{
    vec2 across = vec2(0.6, 0.8) * exp2(bias - 3.0 - 5.0 * value.z);
    vec2 down = vec2(0.0, 1.0) * exp2(bias - 3.0 - 5.0 * value.w);
    colour = textureGrad(picture, 2.0 * value.xy, across, down);
}

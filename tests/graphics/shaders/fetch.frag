#version 450

layout(binding = 1) uniform sampler2D picture;
layout(location = 0) out vec4 colour;

void main()
{
    int level = int(gl_FragCoord.y) / 32;
    colour = texelFetch(picture, ivec2(gl_FragCoord.xy) % textureSize(picture, level), level);
}

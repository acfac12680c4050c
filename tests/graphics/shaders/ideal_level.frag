#version 450
// texture.frag, with the level of detail that a sampler is allowed to approximate.

layout(binding = 1) uniform sampler2D picture;
layout(location = 0) in vec4 value;
layout(location = 0) out vec4 colour;

void main()
{
    vec2 place = 4.0 * value.xy - 1.5;
    vec2 texels = place * vec2(textureSize(picture, 0));
    float step = max(length(dFdxCoarse(texels)), length(dFdyCoarse(texels)));

    colour = textureLod(picture, place, log2(step));
}

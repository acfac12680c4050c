#version 450
// Images, textures and subgroups.
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_shader_subgroup_ballot : require
layout(local_size_x = 8, local_size_y = 4) in;
layout(binding = 0, rgba8) uniform image2D picture;
layout(binding = 1, r32ui) uniform uimage2D counts;
layout(binding = 2) uniform sampler2D maps[2];

void main()
{
    ivec2 at = ivec2(gl_GlobalInvocationID.xy);
    vec4 colour = textureOffset(maps[0], vec2(at) / imageSize(picture), ivec2(1, 0));

    colour += textureGather(maps[1], colour.xy) + texelFetch(maps[at.x], at, 0);
    imageStore(picture, at, colour + imageLoad(picture, at));
    imageAtomicAdd(counts, at, subgroupExclusiveAdd(subgroupBallot(colour.r > 0.5).x));
}

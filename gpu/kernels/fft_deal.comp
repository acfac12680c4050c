// Deals points into piles, like cards. The transforms of the piles are where a long transform
// stands after its first ten passes, so fft.comp can do those in shared memory.
#version 450

const uint PILE = 1024;

layout(local_size_x = 256) in;
layout(binding = 0) readonly buffer Source { vec2 source[]; };
layout(binding = 1) writeonly buffer Target { vec2 target[]; };
layout(push_constant) uniform Deal { uint piles; };

void main()
{
    uint i = gl_GlobalInvocationID.x;

    target[i] = source[i % PILE * piles + i / PILE];
}

// One pass of fft.comp, through memory, for a transform of any size. The end of a launch is the
// only barrier that spans groups, so each pass is a launch.
#version 450

layout(local_size_x = 256) in;
layout(binding = 0) readonly buffer Source { vec2 source[]; };
layout(binding = 1) writeonly buffer Target { vec2 target[]; };
layout(push_constant) uniform Pass { uint points; uint span; };

const float PI = 3.14159265358979;

void main()
{
    uint thread = gl_GlobalInvocationID.x;
    if (thread >= points / 2)
        return;

    uint k = thread & (span - 1);
    float angle = -PI * k / span;
    vec2 even = source[thread];
    vec2 odd = mat2(cos(angle), sin(angle), -sin(angle), cos(angle)) * source[thread + points / 2];

    target[2 * thread - k] = even + odd;
    target[2 * thread - k + span] = even - odd;
}

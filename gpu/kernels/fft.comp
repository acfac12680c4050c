// Fourier transforms of 1,024 complex points, one for each group: Stockham's radix-2 method.
//
// A pass joins transforms of `span` points in pairs, and each thread does one of its butterflies.
// Passes go back and forth between two arrays, which leaves the result in its natural order.
#version 450

const uint POINTS = 1024;
const uint HALF = POINTS / 2;
const uint PASSES = 10;

layout(local_size_x = HALF) in;
layout(binding = 0) readonly buffer Source { vec2 source[]; };
layout(binding = 1) readonly buffer Twiddles { vec2 twiddles[HALF]; }; // exp(-2 pi i k / POINTS)
layout(binding = 2) writeonly buffer Target { vec2 target[]; };

shared vec2 points[2][POINTS];

vec2 multiply(vec2 a, vec2 b)
{
    return vec2(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x);
}

void main()
{
    uint thread = gl_LocalInvocationID.x;
    uint first = gl_WorkGroupID.x * POINTS;

    points[0][thread] = source[first + thread];
    points[0][thread + HALF] = source[first + thread + HALF];
    barrier();

    for (uint pass = 0; pass < PASSES; pass++) {
        uint from = pass & 1;
        uint span = 1u << pass;
        uint k = thread & (span - 1);
        vec2 even = points[from][thread];
        vec2 odd = multiply(points[from][thread + HALF], twiddles[k * (HALF >> pass)]);

        points[1 - from][2 * thread - k] = even + odd;
        points[1 - from][2 * thread - k + span] = even - odd;
        barrier();
    }

    target[first + thread] = points[PASSES & 1][thread];
    target[first + thread + HALF] = points[PASSES & 1][thread + HALF];
}

// The benchmark's Julia set: how many steps each pixel takes to escape.
#version 450

layout(local_size_x = 8, local_size_y = 8) in;
layout(binding = 0) writeonly buffer Counts { float counts[]; };
layout(push_constant) uniform Size { uint width; uint height; };

const vec2 C = vec2(-0.8, 0.156);
const vec2 VIEW = vec2(3.2, 1.8);
const int ITERATIONS = 256;

void main()
{
    uvec2 pixel = gl_GlobalInvocationID.xy;
    vec2 z = (vec2(pixel) + 0.5) * (VIEW / vec2(width, height)) - VIEW / 2;
    int count = 0;

    while (count < ITERATIONS) {
        float xx = z.x * z.x;
        float yy = z.y * z.y;
        if (xx + yy > 4)
            break;

        z = vec2(xx - yy, 2 * z.x * z.y) + C;
        count++;
    }
    counts[pixel.y * width + pixel.x] = float(count);
}

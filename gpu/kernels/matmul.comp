// C = A B, in tiles. Matrices are stored by rows, of `size` floats: a multiple of the tile's side.
//
// A group computes one tile of C. Its threads fetch a tile of A and one of B together, so that each
// number is read from memory once for the group, and not once for each thread that needs it.
#version 450

const uint TILE = 16;

layout(local_size_x = TILE, local_size_y = TILE) in;
layout(binding = 0) readonly buffer A { float a[]; };
layout(binding = 1) readonly buffer B { float b[]; };
layout(binding = 2) writeonly buffer C { float c[]; };
layout(push_constant) uniform Size { uint size; };

shared float a_tile[TILE][TILE];
shared float b_tile[TILE][TILE];

void main()
{
    uint x = gl_LocalInvocationID.x;
    uint y = gl_LocalInvocationID.y;
    uint column = gl_GlobalInvocationID.x;
    uint row = gl_GlobalInvocationID.y;
    float sum = 0;

    for (uint start = 0; start < size; start += TILE) {
        a_tile[y][x] = a[row * size + start + x];
        b_tile[y][x] = b[(start + y) * size + column];
        barrier();

        for (uint k = 0; k < TILE; k++)
            sum += a_tile[y][k] * b_tile[k][x];
        barrier();
    }
    c[row * size + column] = sum;
}

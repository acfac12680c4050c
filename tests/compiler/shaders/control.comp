#version 450
// Loops, a switch, phis, local arrays and a barrier.
layout(local_size_x_id = 0) in;
layout(constant_id = 1) const int ROUNDS = 3;
layout(push_constant) uniform Push { uint limit; };
layout(binding = 0) buffer Data { uint data[]; };
const uint PRIMES[4] = uint[](2, 3, 5, 7);
shared uint board[ROUNDS * 2];

void main()
{
    uint a = data[gl_LocalInvocationIndex], b = limit, seen[3];

    for (int i = 0; i < ROUNDS; i++) {
        switch (a % 4u) {
        case 0: a += PRIMES[b & 3u];
        case 1: b ^= a; break;
        case 2: continue;
        default: if (a > b && b != 0u) return;
        }
        seen[a % 3u] = atomicAdd(board[i], b);
        uint t = a; a = b; b = t;
    }
    barrier();
    data[data.length() - 1] = seen[b % 3u];
}

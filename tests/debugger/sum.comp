#version 450
layout(local_size_x = 64) in;
layout(binding = 0) buffer Result { uint total; };
shared uint partial[64];

void main()
{
    uint me = gl_LocalInvocationIndex;
    partial[me] = me * me;
    for (uint gap = 32; gap > 0; gap /= 2) {
        barrier();
        if (me < gap)
            partial[me] += partial[me + gap];
    }
    if (me == 0)
        total = partial[0];
}

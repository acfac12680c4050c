#version 450
// The holes hide what is behind them, since depth is stored before the discard.

layout(early_fragment_tests) in;
layout(location = 0) in vec4 value;
layout(location = 0) out vec4 colour;

void main()
{
    if (fract(5.0 * value.r) < 0.4)
        discard;
    colour = value;
}

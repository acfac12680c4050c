#version 450
// dFdx and fwidth may be coarse or fine, so they get what is linear on the screen.

layout(location = 0) in float corrected;
layout(location = 1) noperspective in float linear;
layout(location = 0) out vec4 colour;

void main()
{
    float wave = sin(25.0 * corrected);
    vec4 slopes = vec4(dFdxFine(wave), dFdyFine(wave), 20.0 * dFdx(linear), 10.0 * fwidth(linear));
    colour = 0.5 + slopes;
}

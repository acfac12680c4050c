#version 450
// Half a pixel, or a 500th of the depth, is plain to see.

layout(location = 0) in vec4 value;
layout(location = 0) out vec4 colour;
layout(location = 1) out vec4 second;

void main()
{
    colour = vec4(fract(gl_FragCoord.xy / vec2(8, 4)), gl_FragCoord.z, gl_FragCoord.w / 2.0);
    second = vec4(value.rgb, 0.5 + 0.5 * sin(10.0 * gl_FragCoord.z));
}

#version 450
// Every way to choose a mip level.
layout(early_fragment_tests) in;
layout(location = 0) in Corner { vec2 place; flat int number; noperspective float weights[2]; } i;
layout(location = 0) out vec4 colours[2];
layout(location = 2) out vec3 opaque;
uniform sampler2D pictures[2];

void main()
{
    if (!gl_FrontFacing)
        discard;
    colours[0] = texture(pictures[i.number], i.place, 0.5) + fwidth(i.weights[1]);
    colours[1] = textureOffset(pictures[0], i.place, ivec2(1, -2)) +
                 textureGrad(pictures[1], i.place, dFdx(i.place), dFdy(i.place));
    opaque = texelFetch(pictures[0], ivec2(gl_FragCoord), i.number).rgb;
    gl_FragDepth = textureQueryLod(pictures[0], i.place).y;
}

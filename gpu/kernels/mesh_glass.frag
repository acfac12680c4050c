// Tinted glass. Its alpha says how much it hides, and the output unit does the blending.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "mesh_light.glsl"

layout(location = 0) in vec3 turned_normal;
layout(location = 0) out vec4 colour;

const vec3 GLASS = vec3(0.35, 0.8, 1.0);
const float HEAD_ON = 0.16; // what it hides when seen head on; at a grazing angle, more
const float GRAZING = 0.55;

void main()
{
    vec3 normal = seen_side(turned_normal);
    float edge = 1 - abs(normal.z);
    float glint = highlight(normal);

    colour = vec4(GLASS * (0.4 + scattered(normal)) + glint,
                  mix(HEAD_ON, GRAZING, edge * edge) + 0.5 * glint);
}

#version 450
// What is linear on the screen is (value * w) / w, with both of those corrected for perspective.

layout(location = 0) in vec4 position;
layout(location = 1) in vec4 given;
layout(location = 0) out vec3 parts;
layout(location = 1) flat out float constant;

void main()
{
    gl_Position = position;
    parts = vec3(given.x, given.x * position.w, position.w);
    constant = given.x;
}

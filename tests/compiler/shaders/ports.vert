#version 450
// Attributes, a block of outputs, and an output that is chosen at run time.
layout(location = 0) in vec3 position;
layout(location = 1) in mat2 spin;
layout(location = 0) out Corner { vec2 place; flat int number; noperspective float weights[2]; } o;
uniform mat4 view;

void main()
{
    gl_Position = view * vec4(position, 1);
    gl_PointSize = 2;
    o.place = spin * position.xy;
    o.number = gl_InstanceIndex;
    o.weights[gl_VertexIndex & 1] = gl_Position.x;
}

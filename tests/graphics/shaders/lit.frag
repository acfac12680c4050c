#version 450
// A bumpy, shiny surface.

layout(early_fragment_tests) in;

layout(binding = 0) uniform Camera {
    mat4 projection;
    layout(row_major) mat4 view;
    vec3 light;
} camera;

layout(location = 0) in Surface {
    vec3 at;
    mat3 frame;
    vec2 places[2];
} surface;

layout(location = 0) out vec4 colour;

void main()
{
    vec3 normal = normalize(surface.frame * vec3(0.3 * sin(6.2832 * surface.places[1]), 1));
    vec3 to_light = normalize(camera.light - surface.at);
    float diffuse = max(dot(normal, to_light), 0.0);
    float shine = pow(max(dot(reflect(to_light, normal), normalize(surface.at)), 0.001), 8.0);

    colour = vec4(vec3(surface.places[0] / vec2(8, 3), 0.5) * diffuse + 0.5 * shine, 1);
}

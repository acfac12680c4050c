#version 450

layout(binding = 0) uniform Camera {
    mat4 projection;
    layout(row_major) mat4 view;
    vec3 light;
} camera;

layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
layout(location = 2) in vec2 place;

layout(location = 0) out Surface {
    vec3 at;
    mat3 frame;
    vec2 places[2];
} surface;

void main()
{
    vec4 at = camera.view * vec4(position, 1);
    vec3 tangent = normalize(vec3(-position.y, position.x, 0));

    gl_Position = camera.projection * at;
    surface.at = at.xyz;
    surface.frame = mat3(camera.view) * mat3(tangent, cross(normal, tangent), normal);
    surface.places = vec2[](place, 2.0 * place.yx);
}

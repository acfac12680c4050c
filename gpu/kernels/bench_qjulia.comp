// The benchmark's quaternion Julia set: a ray march, with Lambert shading.
#version 450

layout(local_size_x = 8, local_size_y = 8) in;
layout(binding = 0) writeonly buffer Shades { float shades[]; };
layout(push_constant) uniform Size { uint width; uint height; };

const vec4 C = vec4(-0.2, 0.6, 0.2, 0.2);
const int ITERATIONS = 11;
const float ESCAPE = 16;
const int STEPS = 128;
const float NEAR = 0.001;
const vec3 EYE = vec3(0, 0, -3);
const float FOCAL_LENGTH = 2.5;
const float BOUND = 1.5;
const vec3 LIGHT = vec3(0.48, 0.64, -0.6);

// 0.5 |q| ln|q| / |q'|, from the squares of both lengths.
float distance_to_set(vec3 point)
{
    vec4 q = vec4(point, 0);
    float length2 = dot(q, q);
    float slope2 = 1;

    for (int i = 0; i < ITERATIONS; i++) {
        slope2 *= 4 * length2;
        q = vec4(q.x * q.x - dot(q.yzw, q.yzw), 2 * q.x * q.yzw) + C;
        length2 = dot(q, q);
        if (length2 > ESCAPE)
            break;
    }
    return 0.25 * sqrt(length2 / slope2) * log(length2);
}

float lambert(vec3 point)
{
    const vec2 e = vec2(NEAR, 0);
    vec3 gradient = vec3(distance_to_set(point + e.xyy) - distance_to_set(point - e.xyy),
                         distance_to_set(point + e.yxy) - distance_to_set(point - e.yxy),
                         distance_to_set(point + e.yyx) - distance_to_set(point - e.yyx));

    return max(dot(normalize(gradient), LIGHT), 0);
}

float march(vec3 direction)
{
    float middle = -dot(EYE, direction);
    float half_chord2 = middle * middle - dot(EYE, EYE) + BOUND * BOUND;
    if (half_chord2 < 0)
        return 0;

    float along = middle - sqrt(half_chord2);
    float end = middle + sqrt(half_chord2);
    bool hit = false;

    for (int i = 0; i < STEPS && along < end; i++) {
        float gap = distance_to_set(EYE + along * direction);
        hit = gap < NEAR;
        if (hit)
            break;
        along += gap;
    }
    return hit ? lambert(EYE + along * direction) : 0;
}

void main()
{
    uvec2 pixel = gl_GlobalInvocationID.xy;
    vec2 film = (2 * vec2(pixel) + 1 - vec2(width, height)) / float(height);

    shades[pixel.y * width + pixel.x] = march(normalize(vec3(film.x, -film.y, FOCAL_LENGTH)));
}

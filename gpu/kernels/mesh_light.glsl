// The light in `mesh`. The lamp and the eye count as far away, so only the normal matters.

const vec3 LAMP = normalize(vec3(-0.5, 0.65, 0.6));
const vec3 HALFWAY = normalize(LAMP + vec3(0, 0, 1)); // the normal that mirrors the lamp to the eye
const vec3 LAMPLIGHT = vec3(0.85, 0.8, 0.7);
const vec3 SKYLIGHT = vec3(0.24, 0.27, 0.34);
const int SHARPNESS = 6;

// Files differ in which way their triangles turn, so both sides are lit.
vec3 seen_side(vec3 normal)
{
    return normalize(gl_FrontFacing ? normal : -normal);
}

vec3 scattered(vec3 normal)
{
    return LAMPLIGHT * max(dot(normal, LAMP), 0) + SKYLIGHT * (1 + 0.3 * normal.y);
}

float highlight(vec3 normal)
{
    float glint = max(dot(normal, HALFWAY), 0);

    for (int i = 0; i < SHARPNESS; i++)
        glint *= glint;
    return glint;
}

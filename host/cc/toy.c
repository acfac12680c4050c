/* Makes a compute shader of a file that has only a Shadertoy-style mainImage function. */
#include <ctype.h>
#include <string.h>

#include "host/cc/glsl.h"
#include "host/util/error.h"

/* All of it comes before the user's text, so that the user's macros cannot disturb it. */
static const char WRAPPER[] =
    "#version 450\n"
    "#extension GL_GOOGLE_cpp_style_line_directive : require\n"
    "#line 1 \"(toy)\"\n"
    "layout(local_size_x = 8, local_size_y = 8) in;\n"
    "layout(binding = 0) writeonly uniform image2D iScreen;\n"
    "uniform vec3 iResolution;\n"
    "uniform float iTime;\n"
    "uniform vec4 iMouse;\n"
    "uniform int iFrame;\n"
    "void mainImage(out vec4 fragColor, in vec2 fragCoord);\n"
    "void main() {\n"
    "    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy), size = imageSize(iScreen);\n"
    "    if (any(greaterThanEqual(pixel, size))) return;\n"
    "    vec4 colour;\n"
    "    mainImage(colour, vec2(pixel.x, size.y - 1 - pixel.y) + 0.5);\n"
    "    imageStore(iScreen, pixel, vec4(colour.rgb, 1));\n"
    "}\n"
    "vec3 iResolutionOrSize() {\n"
    "    return mix(vec3(imageSize(iScreen), 1), iResolution, bvec3(iResolution.x > 0));\n"
    "}\n"
    "#define iResolution iResolutionOrSize()\n";

static const char BYTE_ORDER_MARK[] = "\xef\xbb\xbf";

/* The name goes between quotes, where it must stay. */
char *toy_source_name(const char *path)
{
    char *name = format("%s", path);

    for (char *each = name; *each; each++)
        if (*each == '"' || *each == '\\' || iscntrl((unsigned char)*each))
            *each = '?';
    return name;
}

struct bytes wrap_toy(const char *name, const char *text)
{
    if (strncmp(text, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)) == 0)
        text += strlen(BYTE_ORDER_MARK);

    char *shader = format("%s#line 1 \"%s\"\n%s\n", WRAPPER, name, text);
    return (struct bytes){shader, strlen(shader)};
}

/* Wraps the user's text for glslang. */
#include "host/cc/wrap.h"

#include <ctype.h>
#include <string.h>

#include "host/util/error.h"

#define ALLOW_FILE_NAMES "#extension GL_GOOGLE_cpp_style_line_directive : require\n"

/* All of it comes before the user's text, so that the user's macros cannot disturb it. */
static const char TOY_WRAPPER[] =
    "#version 450\n" ALLOW_FILE_NAMES "#line 1 \"(toy)\"\n"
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

char *quotable_name(const char *path)
{
    char *name = format("%s", path);

    for (char *each = name; *each; each++)
        if (*each == '"' || *each == '\\' || iscntrl((unsigned char)*each))
            *each = '?';
    return name;
}

const char *skip_byte_order_mark(const char *text)
{
    size_t length = strlen(BYTE_ORDER_MARK);
    return strncmp(text, BYTE_ORDER_MARK, length) == 0 ? text + length : text;
}

static struct bytes text_bytes(char *text)
{
    return (struct bytes){text, strlen(text)};
}

/* Nothing but comments may come before #version, so the directives go after that line. */
struct bytes wrap_shader(const char *name, const char *text)
{
    const char *rest = text;

    for (unsigned line = 2; *rest; line++) {
        bool is_version = strncmp(rest + strspn(rest, " \t"), "#version", strlen("#version")) == 0;

        rest = strchrnul(rest, '\n');
        rest += *rest != '\0';
        if (is_version)
            return text_bytes(format("%.*s\n" ALLOW_FILE_NAMES "#line %u \"%s\"\n%s",
                                     (int)(rest - text), text, line, name, rest));
    }
    return text_bytes(format("%s", text));
}

struct bytes wrap_toy(const char *name, const char *text)
{
    return text_bytes(format("%s#line 1 \"%s\"\n%s\n", TOY_WRAPPER, name, text));
}

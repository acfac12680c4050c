/* Runs the front end. What passes between its programs stays in memory, and leaves no files. */
#include "host/cc/glsl.h"

#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "gpu/toolchain/spirv/compile.h"
#include "host/util/error.h"
#include "host/util/file.h"

/* In set 0, out of the way of the bindings that a shader gives, or is given. */
#define LOOSE_UNIFORM_BINDING "255"

/* For glslang this is a warning. But the uniform would start at zero, and the result be wrong. */
static const char DROPPED_INITIALIZER[] = "Ignoring initializer for uniform";

/* After this line glslang links what it could not compile, and reports errors that are not real. */
static const char END_OF_ERRORS[] = "No code generated.";

/* Keeps a second descriptor, since a command uses up the ones that it shares. */
static int add_output(struct command *command)
{
    int file = memory_file(NULL, 0);

    command_option(command, "-o", DESCRIPTOR_PATH, command_share(command, dup(file)));
    return file;
}

static struct bytes take_contents(int file)
{
    struct bytes contents;
    char *path = format(DESCRIPTOR_PATH, file);

    contents.data = read_file(path, DPVM_MAX_SPIRV_BYTES, &contents.count);
    free(path);
    close(file);
    return contents;
}

static void add_input(struct command *command, struct bytes contents)
{
    int file = memory_file(contents.data, contents.count);
    command_add(command, DESCRIPTOR_PATH, command_share(command, file));
}

static bool run(struct command *command, const char *package)
{
    char *program = format("%s", command->arguments[0]);
    struct process process;

    if (!process_start(&process, command))
        fail("cannot run %s: %m; it is in the package %s", program, package);

    int status = process_finish(&process, -1);
    if (WIFSIGNALED(status))
        say("%s crashed: %s", program, strsignal(WTERMSIG(status)));
    free(program);
    return status == 0;
}

static const char *const EXTENSIONS[DPVM_STAGES] = {"comp", "vert", "geom", "frag"};

enum dpvm_stage glsl_stage_of_file(const char *path)
{
    for (enum dpvm_stage stage = 0; stage < DPVM_STAGES; stage++) {
        char *pattern = format("*.%s?(.glsl)", EXTENSIONS[stage]);
        bool matches = fnmatch(pattern, path, FNM_CASEFOLD | FNM_EXTMATCH) == 0;

        free(pattern);
        if (matches)
            return stage;
    }
    return DPVM_STAGE_COMPUTE;
}

void glsl_start(struct command *glslang)
{
    /* -R and --amb accept OpenGL's style: loose uniforms, and no bindings. */
    static const char *const WORDS[] = {"glslangValidator", "-V", "-g", "-R", "--amb"};

    for (size_t i = 0; i < sizeof WORDS / sizeof *WORDS; i++)
        command_add(glslang, "%s", WORDS[i]);

    /* For older versions, glslang miscompiles the copy of a structure that holds a bool. */
    command_option(glslang, "--target-env", "vulkan1.2");

    command_option(glslang, "--set-default-uniform-block", DPVM_LOOSE_UNIFORMS);
    command_option(glslang, "0", LOOSE_UNIFORM_BINDING);
}

/* Passes on errors and warnings. Returns false if one is about a uniform's initialiser. */
static bool report(char *messages)
{
    bool is_harmless = true;

    for (char *line = strtok(messages, "\n"); line; line = strtok(NULL, "\n")) {
        if (strstr(line, END_OF_ERRORS))
            break;
        if (strstr(line, ": ")) /* not the file's bare name, which it always prints */
            fprintf(stderr, "%s\n", line);
        if (strstr(line, "WARNING: ") == line && strstr(line, DROPPED_INITIALIZER))
            is_harmless = false;
    }
    return is_harmless;
}

/* With no text, glslang reads the file itself, and finds the files that it includes beside it. */
struct bytes glsl_to_spirv(struct command *glslang, enum dpvm_stage stage, const char *path,
                           struct bytes text)
{
    command_option(glslang, "-S", "%s", EXTENSIONS[stage]);

    /* Stages are compiled apart, so locations that glslang chose for them might not match. */
    if (stage == DPVM_STAGE_COMPUTE)
        command_add(glslang, "--aml");

    int module = add_output(glslang);
    int messages = memory_file(NULL, 0);

    if (text.data)
        add_input(glslang, text);
    else
        command_add(glslang, "%s%s", path[0] == '-' ? "./" : "", path);
    glslang->output = messages;

    bool is_compiled = run(glslang, "glslang-tools");
    char *printed = take_contents(messages).data;
    bool is_harmless = report(printed);
    free(printed);

    bool stage_is_guessed = stage == DPVM_STAGE_COMPUTE && !strcasestr(path, ".comp");
    if (!is_compiled)
        fail("%s is not a GLSL %s shader that glslang accepts%s", path, dpvm_stage_names[stage],
             stage_is_guessed ? "; --stage names another stage" : "");
    if (!is_harmless)
        fail("%s: the initialiser of a uniform is not supported; remove it, and set the uniform at "
             "launch, or make it a const",
             path);
    return take_contents(module);
}

struct bytes optimize_spirv(const char *path, struct bytes module)
{
    struct command optimizer = {0};

    command_add(&optimizer, "spirv-opt");
    command_add(&optimizer, "-O");
    command_add(&optimizer, "--scalar-block-layout");

    /* What is declared can be set, even if nothing uses it. */
    command_add(&optimizer, "--preserve-bindings");
    command_add(&optimizer, "--preserve-spec-constants");

    int optimized = add_output(&optimizer);
    add_input(&optimizer, module);
    if (!run(&optimizer, "spirv-tools"))
        fail("%s: malformed SPIR-V: spirv-opt does not accept the module", path);
    return take_contents(optimized);
}

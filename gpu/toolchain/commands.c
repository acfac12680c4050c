/* The command lines of `as` and `dis`. */
#include "gpu/toolchain/commands.h"

#include <errno.h>
#include <getopt.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "gpu/toolchain/assembler.h"
#include "gpu/toolchain/disassembler.h"

enum {
    EXIT_USAGE = 2
};

#define AS_HELP                                                              \
    "Usage: %s FILE -o KERNEL.elf\n"                                         \
    "Assembles a GPU program. docs/assembler.md describes the language.\n\n" \
    "  -o, --output FILE  where the kernel goes\n"                           \
    "  -s, --strip        leave out the source, labels and register names\n" \
    "  -h, --help         show this text\n"

#define DIS_HELP                                                                 \
    "Usage: %s KERNEL.elf\n"                                                     \
    "Prints a kernel as assembly, which assembles to the same program. Beside\n" \
    "each instruction are its index and the source line that it came from.\n\n"  \
    "  -h, --help  show this text\n"

struct job {
    const struct dpvm_files *files;
    const char *output;
    bool output_is_source;
};

static int refuse(const char *command, const char *why)
{
    if (why)
        fprintf(stderr, "%s: %s\n", command, why);
    fprintf(stderr, "Try `%s --help`.\n", command);
    return EXIT_USAGE;
}

/* Reads the main file and the included ones, and notices if the kernel would replace one. */
static char *read_source(void *context, const char *path, size_t *bytes)
{
    struct job *job = context;
    struct stat source;
    struct stat output;

    if (stat(path, &source) != 0)
        return NULL;
    if (S_ISREG(source.st_mode) && stat(job->output, &output) == 0 &&
        source.st_dev == output.st_dev && source.st_ino == output.st_ino)
        job->output_is_source = true;
    return job->files->read(path, DPVM_MAX_SOURCE_BYTES, bytes);
}

static int assemble(const char *command, const char *path, bool strip, struct job *job)
{
    struct dpvm_source source = {
        .path = path, .read_file = read_source, .context = job, .strip = strip};
    struct dpvm_output output;

    char *text = read_source(job, path, &source.bytes);
    if (!text) {
        fprintf(stderr, "%s: cannot read %s: %s\n", command, path, strerror(errno));
        return EXIT_FAILURE;
    }

    source.text = text;
    bool assembled = dpvm_assemble(&source, &output);
    if (!assembled)
        fprintf(stderr, "%s\n", output.error);
    else if (job->output_is_source)
        fprintf(stderr, "%s: %s is a source file; give -o another name\n", command, job->output);
    else
        job->files->replace(job->output, output.file, output.bytes);

    free(output.file);
    free(text);
    return assembled && !job->output_is_source ? EXIT_SUCCESS : EXIT_FAILURE;
}

int dpvm_as_command(int argc, char **argv, const struct dpvm_files *files)
{
    static const struct option OPTIONS[] = {
        {"output", required_argument, NULL, 'o'},
        {"strip", no_argument, NULL, 's'},
        {"help", no_argument, NULL, 'h'},
        {0},
    };
    struct job job = {.files = files};
    bool strip = false;

    for (int option; (option = getopt_long(argc, argv, "o:sh", OPTIONS, NULL)) != -1;) {
        switch (option) {
        case 'o':
            job.output = optarg;
            break;
        case 's':
            strip = true;
            break;
        case 'h':
            printf(AS_HELP, argv[0]);
            return EXIT_SUCCESS;
        default:
            return refuse(argv[0], NULL);
        }
    }

    if (optind != argc - 1)
        return refuse(argv[0], "give one source file");
    if (!job.output)
        return refuse(argv[0], "say where the kernel goes, with -o KERNEL.elf");
    return assemble(argv[0], argv[optind], strip, &job);
}

int dpvm_dis_command(int argc, char **argv, const struct dpvm_files *files)
{
    static const struct option OPTIONS[] = {{"help", no_argument, NULL, 'h'}, {0}};

    int option = getopt_long(argc, argv, "h", OPTIONS, NULL);
    if (option == 'h') {
        printf(DIS_HELP, argv[0]);
        return EXIT_SUCCESS;
    }
    if (option != -1)
        return refuse(argv[0], NULL);
    if (optind != argc - 1)
        return refuse(argv[0], "give one kernel file");

    struct dpvm_elf elf;
    size_t bytes;
    void *file = files->read(argv[optind], DPVM_ELF_MAX_BYTES, &bytes);
    const char *problem = dpvm_elf_read(&elf, file, bytes);
    if (!problem && !dpvm_disassemble(&elf, stdout))
        problem = "out of memory";
    free(file);

    if (problem)
        fprintf(stderr, "%s: %s: %s\n", argv[0], argv[optind], problem);
    return problem ? EXIT_FAILURE : EXIT_SUCCESS;
}

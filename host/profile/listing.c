/* The program, with each source line's and each instruction's share of the time. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "gpu/toolchain/disassembler.h"
#include "host/profile/report.h"
#include "host/util/error.h"

/* Prints nothing but spaces for what never ran, so that the cold parts are plain to see. */
static void print_figures(const struct report *report,
                          const struct dpvm_instruction_profile *figures)
{
    if (figures->issues == 0) {
        printf("%25s", "");
        return;
    }
    printf("%6.1f%% %4.0f%% %11" PRIu64,
           100 * ratio(figures->warp_clocks, report_warp_clocks(report)),
           100 * report_lane_use(figures->lanes, figures->issues), figures->issues);
}

static void print_instructions(const struct report *report)
{
    const struct dpvm_elf *elf = report->elf;

    printf("\nBy instruction. Trips are the transactions or shared-memory passes of one issue.\n");
    printf("%7s %5s %11s %6s %6s %5s\n", "time", "lanes", "issues", "trips", "line", "index");
    for (uint32_t at = 0; at < elf->program->instruction_count; at++) {
        const struct dpvm_instruction_profile *figures = &report->profile->instructions[at];
        char text[DPVM_INSTRUCTION_TEXT_BYTES];

        print_figures(report, figures);
        if (figures->pieces > 0)
            printf(" %6.1f", ratio(figures->pieces, figures->issues));
        else
            printf(" %6s", "");

        dpvm_format_instruction(&elf->program->instructions[at], text);
        printf(" %6.0u %5u  %s\n", at < elf->line_count ? elf->lines[at].line : 0, at, text);
    }
}

static int compare_lines(const void *left, const void *right, void *lines)
{
    struct dpvm_elf_line a = ((const struct dpvm_elf_line *)lines)[*(const uint32_t *)left];
    struct dpvm_elf_line b = ((const struct dpvm_elf_line *)lines)[*(const uint32_t *)right];

    if (a.source != b.source)
        return a.source < b.source ? -1 : 1;
    return (a.line > b.line) - (a.line < b.line);
}

/* A place in the sources, which only ever moves forwards. */
struct reader {
    struct dpvm_elf_line at;
    const char *text;
};

static void print_source(struct reader *reader, uint32_t line)
{
    for (; reader->at.line < line && *reader->text; reader->at.line++) {
        reader->text += strcspn(reader->text, "\n");
        reader->text += *reader->text == '\n';
    }
    printf(" %6u  %.*s\n", line, (int)strcspn(reader->text, "\r\n"), reader->text);
}

static void print_lines(const struct report *report)
{
    const struct dpvm_elf *elf = report->elf;
    uint32_t *order = allocate(elf->line_count * sizeof *order);
    struct reader reader = {0};

    for (uint32_t at = 0; at < elf->line_count; at++)
        order[at] = at;
    qsort_r(order, elf->line_count, sizeof *order, compare_lines, (void *)elf->lines);

    for (uint32_t first = 0, end; first < elf->line_count; first = end) {
        struct dpvm_elf_line line = elf->lines[order[first]];
        struct dpvm_instruction_profile sum = {0};

        for (end = first; end < elf->line_count &&
                          compare_lines(&order[first], &order[end], (void *)elf->lines) == 0;
             end++) {
            sum.issues += report->profile->instructions[order[end]].issues;
            sum.lanes += report->profile->instructions[order[end]].lanes;
            sum.warp_clocks += report->profile->instructions[order[end]].warp_clocks;
        }
        if (line.line == 0)
            continue;

        if (!reader.text || reader.at.source != line.source) {
            const struct dpvm_elf_source *source = &elf->sources[line.source];
            reader = (struct reader){{line.source, 1}, dpvm_elf_string(elf, source->text)};
            printf("\nBy line of %s\n", dpvm_elf_string(elf, source->name));
            printf("%7s %5s %11s %6s\n", "time", "lanes", "issues", "line");
        }
        print_figures(report, &sum);
        print_source(&reader, line.line);
    }
    free(order);
}

void listing_print(const struct report *report)
{
    if (report->elf->line_count > 0)
        print_lines(report);
    print_instructions(report);
}

/* The trace as a timeline. Each row of the picture is what the format calls a thread. */
#include "host/trace/timeline.h"

#include <json-c/json.h>

#include "gpu/spec/registers.h"

enum row {
    ROW_CONFIG = 1,
    ROW_REGISTERS,
    ROW_INTERRUPTS,
    ROW_ADVICE,
    ROW_FIRST_CONTEXT,
};

/* The phase "i" is an instant; "B" and "E" begin and end a span. */
static const struct {
    const char *category;
    const char *phase;
    enum row row;
} kinds[] = {
    [DPVM_EVENT_CONFIG_READ] = {"config", "i", ROW_CONFIG},
    [DPVM_EVENT_CONFIG_WRITE] = {"config", "i", ROW_CONFIG},
    [DPVM_EVENT_REGISTER_READ] = {"register", "i", ROW_REGISTERS},
    [DPVM_EVENT_REGISTER_WRITE] = {"register", "i", ROW_REGISTERS},
    [DPVM_EVENT_DMA_READ] = {"dma", "i", ROW_FIRST_CONTEXT},
    [DPVM_EVENT_DMA_WRITE] = {"dma", "i", ROW_FIRST_CONTEXT},
    [DPVM_EVENT_COMMAND_BEGIN] = {"command", "B", ROW_FIRST_CONTEXT},
    [DPVM_EVENT_COMMAND_END] = {"command", "E", ROW_FIRST_CONTEXT},
    [DPVM_EVENT_LAUNCH_BEGIN] = {"launch", "B", ROW_FIRST_CONTEXT},
    [DPVM_EVENT_LAUNCH_END] = {"launch", "E", ROW_FIRST_CONTEXT},
    [DPVM_EVENT_FENCE] = {"fence", "i", ROW_FIRST_CONTEXT},
    [DPVM_EVENT_INTERRUPT] = {"interrupt", "i", ROW_INTERRUPTS},
    [DPVM_EVENT_FAULT] = {"fault", "i", ROW_FIRST_CONTEXT},
    [DPVM_EVENT_ADVICE] = {"advice", "i", ROW_ADVICE},
};

static void name_row(FILE *file, int row, const char *name)
{
    fprintf(file, ",\n{\"ph\":\"M\",\"pid\":1,\"tid\":%d,\"name\":\"thread_name\",", row);
    fprintf(file, "\"args\":{\"name\":\"%s\"}}", name);
}

void timeline_begin(FILE *file, int version)
{
    fprintf(file, "{\"otherData\":{\"format\":\"DPVM trace\",\"version\":%d},\n", version);
    fputs("\"traceEvents\":[\n", file);
    fputs("{\"ph\":\"M\",\"pid\":1,\"name\":\"process_name\",\"args\":{\"name\":\"DPVM\"}}", file);

    name_row(file, ROW_CONFIG, "configuration space");
    name_row(file, ROW_REGISTERS, "registers");
    name_row(file, ROW_INTERRUPTS, "interrupts");
    name_row(file, ROW_ADVICE, "advice");
    for (int context = 0; context < DPVM_MAX_CONTEXTS; context++) {
        char name[32];

        snprintf(name, sizeof name, "context %d", context);
        name_row(file, ROW_FIRST_CONTEXT + context, name);
    }
}

static void print_string(FILE *file, const char *before, const char *text)
{
    json_object *string = json_object_new_string(text);

    fprintf(file, "%s%s", before, json_object_to_json_string(string));
    json_object_put(string);
}

void timeline_add(FILE *file, double seconds, const struct dpvm_event *event,
                  const struct event_text *text)
{
    int row = kinds[event->kind].row;

    if (row == ROW_FIRST_CONTEXT && event->context != DPVM_NO_CONTEXT)
        row += event->context;

    fprintf(file, ",\n{\"ph\":\"%s\",\"pid\":1,\"tid\":%d,\"ts\":%.3f,\"cat\":\"%s\"",
            kinds[event->kind].phase, row, seconds * 1e6, kinds[event->kind].category);
    print_string(file, ",\"name\":", text->title);
    print_string(file, ",\"args\":{\"detail\":", text->detail);
    fputs("}}", file);
}

void timeline_end(FILE *file)
{
    fputs("\n]}\n", file);
}

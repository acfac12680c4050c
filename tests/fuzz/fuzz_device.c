/*
 * Fuzzes the device as a hostile guest would use it: registers, page tables, commands, programs.
 *
 * The input is a list of actions on a device that is ready to work. Commands and instructions are
 * built from the tables in gpu/spec/, so that most get past the first check and new rows are
 * covered; other actions then spoil any byte of RAM. ASan guards both ends of both memories.
 */
#include <stdlib.h>
#include <string.h>

#include "gpu/device/stage.h"
#include "gpu/device/warp.h"
#include "gpu/spec/memory.h"
#include "gpu/spec/rays.h"
#include "tests/fuzz/fuzz.h"

/* The pages of RAM. GPU addresses map all of them, and then GPU memory. */
enum {
    TOP_TABLE,
    MIDDLE_TABLE,
    LEAF_TABLE,
    RING,
    COMMANDS,
    PROGRAM,
    PLAIN_PROGRAMS,
    VERTICES,
    DATA,
    RAM_PAGES = 12
};
enum {
    GPU_PAGES = 4,
    RING_ENTRIES = 4,
    CONTEXTS = 2,
    STEPS_PER_LAUNCH = 500
};
enum {
    PCI_COMMAND = 4,
    PCI_MEMORY_AND_BUS_MASTER = 6
};

static struct {
    const uint8_t *input;
    size_t left;
    struct dpvm_device *device;
    uint8_t *ram;
    uint32_t command_bytes;
    int steps_left;
} fuzz;

static uint32_t take(size_t bytes)
{
    uint32_t value = 0;
    size_t taken = bytes < fuzz.left ? bytes : fuzz.left;
    memcpy(&value, fuzz.input, taken);
    fuzz.input += taken;
    fuzz.left -= taken;
    return value;
}

/* Mostly small, as valid values are. */
static uint32_t take_word(void)
{
    uint32_t first = take(1);
    return first < 0x80 ? first % 4 : first < 0xf0 ? first - 0x80 : take(4);
}

static uint64_t take_address(void)
{
    uint32_t page = take(1);
    uint64_t high = page == UINT8_MAX ? (uint64_t)take(4) << 32 : 0;
    return high + page % (RAM_PAGES + GPU_PAGES + 1) * DPVM_PAGE_BYTES + take_word() * 4;
}

#define TAKE_ROW(table, row)                            \
    do {                                                \
        row = table;                                    \
        for (uint32_t skip = take(1); skip > 0; skip--) \
            row = row[1].name ? row + 1 : table;        \
    } while (0)

static void *page(int number)
{
    return fuzz.ram + number * DPVM_PAGE_BYTES;
}

/* The platform: one thread, and no time. */

static void *guest_memory(void *self, uint64_t address, uint64_t bytes)
{
    (void)self;
    uint64_t end = RAM_PAGES * DPVM_PAGE_BYTES;
    return address <= end && bytes <= end - address ? fuzz.ram + address : NULL;
}

static void send_msi(void *self, uint64_t address, uint32_t data)
{
    (void)self, (void)address, (void)data;
}

static void no_lock(void *self)
{
    (void)self;
}

static void wake(void *self, unsigned context)
{
    (void)self;
    dpvm_device_work(fuzz.device, context);
}

static void parallel(void *self, void (*work)(void *job), void *job)
{
    (void)self;
    work(job);
}

static void *allocate(void *self, size_t bytes)
{
    (void)self;
    void *memory = NULL;
    return posix_memalign(&memory, _Alignof(struct dpvm_row), bytes) == 0 ? memory : NULL;
}

static void release(void *self, void *memory)
{
    (void)self;
    free(memory);
}

static uint64_t no_time(void *self)
{
    (void)self;
    return 0;
}

static void observe(void *self, const struct dpvm_event *event)
{
    (void)self;
    char text[DPVM_FAULT_TEXT_BYTES];
    if (event->kind == DPVM_EVENT_FAULT)
        dpvm_fault_describe(event->fault, text, sizeof text);
}

/* The engine: the interpreter, cut short, since no other thread is there to abort it. */

static void run_groups(const void *self, void *scratch, uint64_t first, uint64_t count,
                       struct dpvm_tally *tally)
{
    const struct dpvm_decoded *decoded = self;

    for (uint64_t number = first; number < first + count && fuzz.steps_left > 0; number++) {
        struct dpvm_group *group = dpvm_group_start(decoded, scratch, number, tally);
        fuzz.steps_left -= 1 + decoded->group_bytes / DPVM_PAGE_BYTES;
        do {
            for (uint32_t i = 0; i < decoded->launch->warps_per_group; i++)
                while (group->warps[i]->status == DPVM_WARP_RUNNING && fuzz.steps_left-- > 0)
                    dpvm_warp_step(group->warps[i]);
        } while (fuzz.steps_left > 0 && dpvm_group_pass_barrier(group));
    }
    if (fuzz.steps_left <= 0)
        *decoded->launch->stop = true;
}

static void shade(const void *self, void *scratch, struct dpvm_warp_io *io,
                  struct dpvm_tally *tally)
{
    const struct dpvm_decoded *decoded = self;
    struct dpvm_warp *warp = dpvm_group_start_shading(decoded, scratch, io, tally)->warps[0];

    while (--fuzz.steps_left > 0 && warp->status == DPVM_WARP_RUNNING)
        dpvm_warp_step(warp);
    if (fuzz.steps_left <= 0)
        *decoded->launch->stop = true;
}

static void run(struct dpvm_engine *engine, const struct dpvm_launch *launch,
                struct dpvm_tally *tally)
{
    (void)engine;
    struct dpvm_decoded decoded;

    if (dpvm_decode(&decoded, launch)) {
        dpvm_distribute(
            launch, &(struct dpvm_group_runner){&decoded, decoded.group_bytes, run_groups, shade},
            tally);
        dpvm_decoded_release(&decoded);
    }
}

/* The actions */

static void append(const void *data, uint32_t bytes)
{
    if (fuzz.command_bytes + bytes <= DPVM_PAGE_BYTES) {
        memcpy((char *)page(COMMANDS) + fuzz.command_bytes, data, bytes);
        fuzz.command_bytes += bytes;
    }
}

static void append_surface(void)
{
    const struct dpvm_format_info *format;
    TAKE_ROW(dpvm_format_table, format);

    struct dpvm_surface surface = {.address = take_address(), .format = format->number};
    surface.width = take_word() + 1;
    surface.height = take_word() + 1;
    surface.pitch = take_word() * DPVM_TILE_WIDTH;
    surface.tiling = take_word();
    surface.levels = take_word();
    append(&surface, sizeof surface);
}

static void add_command(void)
{
    const struct dpvm_command_info *command;
    TAKE_ROW(dpvm_command_table, command);

    append(&(uint32_t){command->number | (command->bytes / 4 - 1) << DPVM_HEADER_WORDS_SHIFT}, 4);
    for (const struct dpvm_argument_info *argument = command->arguments; argument->name;
         argument++) {
        if (argument->type == DPVM_ARG_SURFACE)
            append_surface();
        else if (argument->type == DPVM_ARG_ADDRESS)
            append(&(uint64_t){take_address()}, sizeof(uint64_t));
        else
            append(&(uint32_t){take_word()}, sizeof(uint32_t));
    }
}

static uint16_t take_scalar(void)
{
    static const uint16_t STARTS[] = {DPVM_SCALAR_GENERAL, DPVM_SCALAR_SPECIAL, DPVM_SCALAR_OUTPUT,
                                      DPVM_SCALAR_COND};
    uint32_t choice = take(1);
    bool is_draw = ((struct dpvm_program *)page(PROGRAM))->stage != DPVM_STAGE_COMPUTE;

    if (is_draw && choice % 2)
        return DPVM_SCALAR_INPUT + choice / 2;
    return STARTS[choice / 64] + choice % DPVM_SPECIAL_COUNT;
}

static struct dpvm_operand take_operand(enum dpvm_operand_class class)
{
    static const uint8_t USUAL_KIND[] = {
        [DPVM_CLASS_DST_PRED] = DPVM_OPERAND_PREDICATE,
        [DPVM_CLASS_PRED] = DPVM_OPERAND_PREDICATE,
        [DPVM_CLASS_READ] = DPVM_OPERAND_BUFFER,
        [DPVM_CLASS_WRITE] = DPVM_OPERAND_BUFFER,
        [DPVM_CLASS_UPDATE] = DPVM_OPERAND_BUFFER,
        [DPVM_CLASS_BUFFER] = DPVM_OPERAND_BUFFER,
        [DPVM_CLASS_SHARED] = DPVM_OPERAND_SHARED,
        [DPVM_CLASS_IMAGE] = DPVM_OPERAND_IMAGE,
        [DPVM_CLASS_INPUT] = DPVM_OPERAND_INPUT,
        [DPVM_CLASS_BUFFER_NAME] = DPVM_OPERAND_SLOT,
        [DPVM_CLASS_SURFACE_NAME] = DPVM_OPERAND_SLOT,
        [DPVM_CLASS_CONSTRUCT] = DPVM_OPERAND_IMMEDIATE,
        [DPVM_CLASS_FUNCTION] = DPVM_OPERAND_IMMEDIATE,
    };
    if (class == DPVM_CLASS_NONE)
        return (struct dpvm_operand){0};

    uint32_t choice = take(1);
    uint8_t usual =
        class < sizeof USUAL_KIND && USUAL_KIND[class] ? USUAL_KIND[class] : DPVM_OPERAND_SCALAR;
    struct dpvm_operand operand = {.kind =
                                       choice < 0x80 ? usual : choice % DPVM_OPERAND_KIND_COUNT};

    if (operand.kind != DPVM_OPERAND_IMMEDIATE)
        operand.index = operand.kind == DPVM_OPERAND_SLOT ? take(1) : take_scalar();
    if (operand.kind == DPVM_OPERAND_IMAGE || operand.kind == DPVM_OPERAND_INPUT)
        operand.value = take_scalar();
    else if (operand.kind == DPVM_OPERAND_IMMEDIATE ||
             (operand.kind >= DPVM_OPERAND_BUFFER && operand.kind <= DPVM_OPERAND_CONSTANTS))
        operand.value = take_word();
    return operand;
}

static void add_instruction(void)
{
    struct dpvm_program *program = page(PROGRAM);
    const struct dpvm_opcode_info *opcode;
    TAKE_ROW(dpvm_opcode_table, opcode);

    uint32_t guard = take(1);
    struct dpvm_instruction instruction = {
        .opcode = opcode->number, .guard = guard % 4, .lane_count = DPVM_LANES - guard / 8};
    for (int i = 0; i < DPVM_OPERANDS; i++)
        instruction.operands[i] = take_operand(opcode->classes[i]);

    if (program->instruction_count < DPVM_PAGE_BYTES / sizeof instruction - 2)
        program->instructions[program->instruction_count++] = instruction;
}

static void write_register(uint32_t offset, uint32_t value)
{
    dpvm_bar_write(fuzz.device, offset, sizeof value, value);
}

static void access_register(void)
{
    const struct dpvm_register_info *reg;
    TAKE_ROW(dpvm_register_table, reg);

    uint32_t offset = take(1) ? reg->offset + take_word() * DPVM_CONTEXT_STRIDE : take(4);
    write_register(offset, take(1) % 2 ? take_address() : take_word());
    dpvm_bar_read(fuzz.device, offset, sizeof(uint32_t));
}

static void access_configuration(void)
{
    uint32_t offset = take(1) + take_word();
    uint32_t bytes = take(1) % 6;
    dpvm_config_write(fuzz.device, offset, bytes, take(4));
    dpvm_config_read(fuzz.device, offset, bytes);
}

static void spoil_memory(void)
{
    uint32_t number = take(1) % RAM_PAGES;
    uint32_t offset = take(1);
    ((uint8_t *)page(number))[offset] = take(1);
}

static void submit(void)
{
    struct dpvm_ring_entry *ring = page(RING);
    uint32_t tail = dpvm_device_peek(fuzz.device, DPVM_REG_DOORBELL) % RING_ENTRIES;

    ring[tail] = (struct dpvm_ring_entry){COMMANDS * DPVM_PAGE_BYTES, fuzz.command_bytes, tail};
    fuzz.command_bytes = 0;
    fuzz.steps_left = STEPS_PER_LAUNCH;
    write_register(DPVM_REG_DOORBELL, (tail + 1) % RING_ENTRIES);
}

static void pack(void (*commands)(struct dpvm_commands *))
{
    struct dpvm_commands buffer = {
        .start = page(COMMANDS), .capacity = DPVM_PAGE_BYTES, .bytes = fuzz.command_bytes};
    commands(&buffer);
    fuzz.command_bytes = buffer.bytes;
}

static void bind_everything(struct dpvm_commands *commands)
{
    const uint64_t data = DATA * DPVM_PAGE_BYTES;
    const struct dpvm_surface surface = {
        .address = data, .format = DPVM_FORMAT_R32F, .width = 9, .height = 5};

    dpvm_cmd_set_inst_fmt(commands, PROGRAM * DPVM_PAGE_BYTES, DPVM_PAGE_BYTES);
    dpvm_cmd_set_constf_fmt(commands, data, 2);
    dpvm_cmd_set_consti_fmt(commands, data, 2);
    dpvm_cmd_set_constb_fmt(commands, data);
    dpvm_cmd_set_inp_fmt(commands, 0, surface, 0);
    dpvm_cmd_set_out_fmt(commands, 0, surface);
    dpvm_cmd_set_cond_out_fmt(commands, surface);
    dpvm_cmd_set_image(commands, 0, surface);
    dpvm_cmd_set_buffer(commands, 0, (RAM_PAGES + GPU_PAGES) * DPVM_PAGE_BYTES - 64, 64);
    dpvm_cmd_set_domain(commands, 0, 0, 10, 6);
}

/* Copies v0 to o0, and v0.x to o1.x. A geometry program does so for each corner, and emits it. */
static void write_plain_program(struct dpvm_program *program, enum dpvm_stage stage)
{
    bool is_geometry = stage == DPVM_STAGE_GEOMETRY;

    *program = (struct dpvm_program){.magic = DPVM_PROGRAM_MAGIC,
                                     .version = DPVM_PROGRAM_VERSION,
                                     .register_count = 6,
                                     .group_size = {1, 1, 1},
                                     .stage = stage,
                                     .most_emitted = is_geometry ? 4 : 0};

    for (int corner = 0; corner < (is_geometry ? DPVM_CORNERS : 1); corner++) {
        for (int i = 0; i < DPVM_COMPONENTS + (stage != DPVM_STAGE_FRAGMENT); i++) {
            uint16_t input = corner * DPVM_VARYINGS * DPVM_COMPONENTS + i % DPVM_COMPONENTS;
            program->instructions[program->instruction_count++] = (struct dpvm_instruction){
                .opcode = DPVM_OP_MOV,
                .lane_count = DPVM_LANES,
                .operands = {{.kind = DPVM_OPERAND_SCALAR, .index = DPVM_SCALAR_OUTPUT + i},
                             {.kind = DPVM_OPERAND_SCALAR, .index = DPVM_SCALAR_INPUT + input}}};
        }
        if (is_geometry)
            program->instructions[program->instruction_count++] =
                (struct dpvm_instruction){.opcode = DPVM_OP_EMIT, .lane_count = DPVM_LANES};
    }
}

/* Gets ready to draw. Instructions now go to one stage, and the others get plain programs. */
static void bind_stages(struct dpvm_commands *commands)
{
    const uint64_t vertices = VERTICES * DPVM_PAGE_BYTES;
    const uint32_t room = DPVM_PAGE_BYTES / DPVM_STAGES;
    enum dpvm_stage fuzzed = DPVM_STAGE_VERTEX + take(1) % (DPVM_STAGES - 1);

    write_plain_program(page(PROGRAM), fuzzed);
    for (enum dpvm_stage stage = DPVM_STAGE_VERTEX; stage < DPVM_STAGES; stage++) {
        write_plain_program((void *)((char *)page(PLAIN_PROGRAMS) + stage * room), stage);
        dpvm_cmd_select_stage(commands, stage);
        bind_everything(commands);
        if (stage != fuzzed)
            dpvm_cmd_set_inst_fmt(commands, PLAIN_PROGRAMS * DPVM_PAGE_BYTES + stage * room,
                                  stage == DPVM_STAGE_GEOMETRY ? 0 : room);
    }

    /* Mostly near the view, but any bits can come up. */
    union dpvm_word *words = page(VERTICES);
    for (uint32_t i = 0, count = take(1) % 32; i < count; i++) {
        words[i].f = (float)(int8_t)take(1) / 16;
        if (words[i].f == -8)
            words[i].u = take(4);
    }
    dpvm_cmd_set_attribute(commands, 0, vertices, 128, 16, DPVM_FORMAT_RGBA32F, DPVM_PER_VERTEX);
    dpvm_cmd_set_indices(commands, vertices + 128, 64, 2);
    dpvm_cmd_set_viewport(commands, 0, 0, take(1) % 2 ? 10 : DPVM_MAX_VIEWPORT, 6, 0, 1);
}

static void start_drawing(void)
{
    pack(bind_stages);
}

static void start_or_draw(struct dpvm_commands *commands)
{
    if (((struct dpvm_program *)page(PROGRAM))->stage == DPVM_STAGE_COMPUTE)
        dpvm_cmd_start_program(commands);
    else
        dpvm_cmd_draw(commands, 6, 2, 0, 0);
}

/* It ends where RAM does. Every box holds the ray, and the fuzzer chooses how the nodes link up. */
static void bind_hierarchy(struct dpvm_commands *commands)
{
    uint32_t nodes = take(1) % 100;
    uint32_t triangles = take(1) % 8;
    uint32_t bytes = dpvm_hierarchy_size(nodes, triangles);
    uint32_t address = RAM_PAGES * DPVM_PAGE_BYTES - bytes;
    struct dpvm_hierarchy_header *header = (void *)((char *)page(0) + address);
    struct dpvm_hierarchy_node *node = (void *)(header + 1);

    *header = (struct dpvm_hierarchy_header){
        DPVM_HIERARCHY_MAGIC, DPVM_HIERARCHY_VERSION, nodes, triangles, {0}};
    for (uint32_t i = 0; i < nodes; i++) {
        node[i].box = (struct dpvm_box){{-1, -1, -1}, {1, 1, 1}};
        node[i].first = take_word();
        node[i].count = take(1) % 2 ? 0 : take_word();
    }
    dpvm_cmd_set_buffer(commands, 1, address, bytes);
}

/* Aims r1 along z, and traces from r0. */
static void add_trace(void)
{
    struct dpvm_program *program = page(PROGRAM);
    const struct dpvm_operand r0 = {.kind = DPVM_OPERAND_SCALAR};
    const struct dpvm_operand r1 = {.kind = DPVM_OPERAND_SCALAR, .index = DPVM_COMPONENTS};
    const struct dpvm_operand r1z = {.kind = DPVM_OPERAND_SCALAR, .index = DPVM_COMPONENTS + 2};
    const struct dpvm_operand one = {.kind = DPVM_OPERAND_IMMEDIATE, .value = 1};
    const struct dpvm_operand scene = {.kind = DPVM_OPERAND_SLOT, .index = DPVM_SLOT_BUFFER + 1};

    pack(bind_hierarchy);
    if (program->instruction_count >= DPVM_PAGE_BYTES / sizeof(struct dpvm_instruction) - 3)
        return;

    program->instructions[program->instruction_count++] = (struct dpvm_instruction){
        .opcode = DPVM_OP_CVT_F_U, .lane_count = DPVM_LANES, .operands = {r1z, one}};
    program->instructions[program->instruction_count++] =
        (struct dpvm_instruction){.opcode = DPVM_OP_TRACE_NEAREST + take(1) % 2,
                                  .lane_count = DPVM_LANES,
                                  .operands = {r0, scene, r0, r1}};
}

static void restart_context(void)
{
    write_register(DPVM_REG_ABORT, 1);
    write_register(DPVM_REG_RING_BASE_LO, RING * DPVM_PAGE_BYTES);
    write_register(DPVM_REG_RING_ENTRIES, RING_ENTRIES);
    write_register(DPVM_REG_CONTROL, DPVM_CONTROL_RING_ENABLE | DPVM_CONTROL_TRANSLATE);
    pack(bind_everything);
}

static void lay_out_memory(void)
{
    uint64_t *leaves = page(LEAF_TABLE);

    *(uint64_t *)page(TOP_TABLE) = MIDDLE_TABLE * DPVM_PAGE_BYTES | DPVM_PTE_VALID;
    *(uint64_t *)page(MIDDLE_TABLE) = LEAF_TABLE * DPVM_PAGE_BYTES | DPVM_PTE_VALID;
    for (int i = 0; i < RAM_PAGES + GPU_PAGES; i++)
        leaves[i] = DPVM_PTE_VALID | DPVM_PTE_WRITABLE |
                    (i < RAM_PAGES ? i * DPVM_PAGE_BYTES
                                   : (i - RAM_PAGES) * DPVM_PAGE_BYTES | DPVM_PTE_GPU_MEMORY);

    *(struct dpvm_program *)page(PROGRAM) = (struct dpvm_program){.magic = DPVM_PROGRAM_MAGIC,
                                                                  .version = DPVM_PROGRAM_VERSION,
                                                                  .register_count = 6,
                                                                  .shared_bytes = 64,
                                                                  .private_bytes = 16,
                                                                  .group_size = {7, 5, 1}};
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static void (*const ACTIONS[])(void) = {
        add_instruction, add_command,   access_register, access_configuration, spoil_memory, submit,
        restart_context, start_drawing, add_trace,
    };
    static struct dpvm_engine engine = {"fuzzer", DPVM_ENGINE_INTERPRETER, run, true};
    void *gpu_memory = calloc(GPU_PAGES, DPVM_PAGE_BYTES);

    fuzz.input = data;
    fuzz.left = size;
    fuzz.ram = calloc(RAM_PAGES, DPVM_PAGE_BYTES);
    fuzz.command_bytes = 0;
    fuzz.steps_left = STEPS_PER_LAUNCH;
    fuzz.device = dpvm_device_create(&(struct dpvm_device_config){
        .bus = {.guest_memory = guest_memory, .send_msi = send_msi},
        .platform = {.lock = no_lock,
                     .unlock = no_lock,
                     .wake = wake,
                     .parallel = parallel,
                     .threads = 1,
                     .allocate = allocate,
                     .release = release,
                     .nanoseconds = no_time},
        .observer = {.observe = observe},
        .engine = &engine,
        .memory = gpu_memory,
        .memory_bytes = GPU_PAGES * DPVM_PAGE_BYTES,
        .contexts = CONTEXTS,
        .strict = take(1) % 2,
    });

    lay_out_memory();
    dpvm_config_write(fuzz.device, PCI_COMMAND, 2, PCI_MEMORY_AND_BUS_MASTER);
    restart_context();
    while (fuzz.left > 0)
        ACTIONS[take(1) % (sizeof ACTIONS / sizeof *ACTIONS)]();
    pack(start_or_draw);
    submit();

    dpvm_device_destroy(fuzz.device);
    free(fuzz.ram);
    free(gpu_memory);
    return 0;
}

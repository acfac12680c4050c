/* A process that breaks a rule is ended by the right signal, and all its memory comes back. */
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "userland/lib/check.h"

#define KERNEL_CODE 0xffffffff80100000
#define DIRECT_MAP 0xffff800000000000
#define NOT_CANONICAL 0x8000000000000000
#define RETURN_INSTRUCTION 0xc3
#define FLAG_SINGLE_STEP 0x100
#define FLAG_DIRECTION 0x400
#define FLAG_NESTED_TASK 0x4000
#define PAGE 4096

static void load(uintptr_t address)
{
    __asm__ volatile("movb (%0), %%al" : : "r"(address) : "rax");
}

static void store(uintptr_t address)
{
    __asm__ volatile("movb $0, (%0)" : : "r"(address) : "memory");
}

static void call(const void *address)
{
    __asm__ volatile("call *%0" : : "r"(address) : "memory");
}

static void write_null(void)
{
    store(0);
}

static void read_kernel(void)
{
    load(KERNEL_CODE);
}

static void read_direct_map(void)
{
    load(DIRECT_MAP);
}

static void read_not_canonical(void)
{
    load(NOT_CANONICAL);
}

static void write_own_code(void)
{
    store((uintptr_t)write_own_code);
}

static void run_data(void)
{
    static unsigned char code[] = {RETURN_INSTRUCTION};

    call(code);
}

static void run_stack(void)
{
    unsigned char code[] = {RETURN_INSTRUCTION};

    call(code);
}

static uintptr_t touched_page(void)
{
    void *page = mmap(NULL, PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    store((uintptr_t)page);
    return (uintptr_t)page;
}

static void use_after_unmap(void)
{
    uintptr_t page = touched_page();

    munmap((void *)page, PAGE);
    load(page);
}

static void write_after_protect(void)
{
    uintptr_t page = touched_page();

    mprotect((void *)page, PAGE, PROT_READ);
    store(page);
}

static void overflow_stack(void)
{
    __asm__ volatile("1: sub $1024, %rsp; call 1b");
}

static void use_port(void)
{
    __asm__ volatile("inb $0x64, %%al" : : : "rax");
}

static void stop_interrupts(void)
{
    __asm__ volatile("cli");
}

static void fake_interrupt(void)
{
    __asm__ volatile("int $32");
}

static void invalid_opcode(void)
{
    __asm__ volatile("ud2");
}

static void divide_by_zero(void)
{
    __asm__ volatile("xor %%ecx, %%ecx; div %%ecx" : : : "rax", "rcx", "rdx");
}

static void breakpoint(void)
{
    __asm__ volatile("int3");
}

static void single_step(void)
{
    __asm__ volatile("pushfq; orq %0, (%%rsp); popfq; nop; nop" : : "i"(FLAG_SINGLE_STEP));
}

/* These two must survive: the kernel may depend on neither the caller's stack nor its flags. */
static void call_without_stack(void)
{
    __asm__ volatile("xor %esp, %esp; xor %edi, %edi; mov $60, %eax; syscall");
}

static void call_with_odd_flags(void)
{
    __asm__ volatile("pushfq; orq %0, (%%rsp); popfq; mov $39, %%eax; syscall; cld"
                     :
                     : "i"(FLAG_DIRECTION | FLAG_NESTED_TASK)
                     : "rax", "rcx", "r11");
}

/* clang-format off */
#define CASE(function, signal) {#function, function, signal}
/* clang-format on */

static const struct {
    const char *name;
    void (*function)(void);
    int signal;
} cases[] = {
    CASE(write_null, SIGSEGV),
    CASE(read_kernel, SIGSEGV),
    CASE(read_direct_map, SIGSEGV),
    CASE(read_not_canonical, SIGSEGV),
    CASE(write_own_code, SIGSEGV),
    CASE(run_data, SIGSEGV),
    CASE(run_stack, SIGSEGV),
    CASE(use_after_unmap, SIGSEGV),
    CASE(write_after_protect, SIGSEGV),
    CASE(overflow_stack, SIGSEGV),
    CASE(use_port, SIGSEGV),
    CASE(stop_interrupts, SIGSEGV),
    CASE(fake_interrupt, SIGSEGV),
    CASE(invalid_opcode, SIGILL),
    CASE(divide_by_zero, SIGFPE),
    CASE(breakpoint, SIGTRAP),
    CASE(single_step, SIGTRAP),
    CASE(abort, SIGABRT),
    CASE(call_without_stack, 0),
    CASE(call_with_odd_flags, 0),
};

int main(void)
{
    size_t before = free_memory();

    puts("crashes: the faults that follow are meant");
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        int status = child_run(cases[i].function);

        if (status != (cases[i].signal ? 128 + cases[i].signal : 0)) {
            printf("crashes: %s ended with status %d\n", cases[i].name, status);
            return 1;
        }
    }
    CHECK(free_memory() == before);
    return 0;
}

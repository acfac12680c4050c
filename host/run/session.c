/* The loop of `gaston run`: the console, the guest's events, QEMU's events, gdb and signals. */
#include "host/run/session.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/time.h>
#include <unistd.h>

#include "host/gdb/support.h"
#include "host/util/clock.h"
#include "host/util/error.h"
#include "host/util/number.h"
#include "host/util/signals.h"

/* SeaBIOS may reset the machine a second time on its way back up. */
#define REBOOT_SECONDS 30

/* Gaston speaks within a few seconds, unless KVM is itself being emulated. */
#define KVM_PATIENCE_MILLISECONDS 10000

enum source {
    SOURCE_SIGNALS,
    SOURCE_CONSOLE,
    SOURCE_INPUT,
    SOURCE_EVENTS,
    SOURCE_QMP,
    SOURCE_LINK,
    SOURCE_GDB,
    SOURCE_DEBUGGER,
    SOURCE_COUNT
};

struct session {
    const struct run_options *options;
    struct machine *machine;
    int signals;
    struct gdb_support gdb;
    struct debugger *debugger; /* or NULL */

    bool guest_ready; /* what is sent to its serial port is no longer lost */
    bool saw_frame;
    bool doubted_kvm;
    double rebooting_until;
    struct outcome outcome;
};

static void end(struct session *session, enum ending ending, int status)
{
    if (session->outcome.ending == ENDED_NOT_YET)
        session->outcome = (struct outcome){ending, status};
}

static void capture(struct session *session)
{
    if (session->options->screenshot)
        display_capture(&session->machine->display, &session->machine->qmp);
}

/* A guest that succeeded without drawing leaves its text on the screen for the screenshot. */
static void guest_ended(struct session *session, int status)
{
    if (!session->saw_frame && status == 0)
        capture(session);
    end(session, ENDED_NORMALLY, status);
}

static void expect_reboot(struct session *session)
{
    session->rebooting_until = seconds_now() + REBOOT_SECONDS;
    session->guest_ready = false;
}

/* kernel/launcher.h describes these lines. Any other is ignored, since firmware writes here too. */
static void on_guest_event(struct session *session, const char *line)
{
    const struct run_options *options = session->options;
    uint64_t status;
    bool answer = false;

    if (strcmp(line, "ready") == 0) {
        session->guest_ready = true;
        session->rebooting_until = 0;
    } else if (strcmp(line, "frame") == 0) {
        session->guest_ready = true;
        session->saw_frame = true;
        capture(session);
        answer = !options->headless || options->exec || options->stay;
        if (!answer)
            end(session, ENDED_NORMALLY, 0);
    } else if (strncmp(line, "exit ", 5) == 0 && parse_number(line + 5, &status)) {
        guest_ended(session, status > UINT8_MAX ? UINT8_MAX : status);
    } else if (strcmp(line, "reboot") == 0) {
        expect_reboot(session);
        answer = true;
    } else if (strcmp(line, "panic") == 0) {
        say("the guest's kernel panicked; its last words are above");
        if (!options->gdb)
            end(session, ENDED_BY_CRASH, 0);
    }

    if (answer)
        socket_send(session->machine->events.socket, "\n", 1);
}

static void on_guest_events(struct session *session)
{
    struct machine *machine = session->machine;

    /* The guest wrote to its console first, so that must come out first. */
    lines_receive(&machine->events);
    console_copy_output(&machine->console);
    for (char *line; !session->outcome.ending && (line = lines_next(&machine->events));)
        on_guest_event(session, line);
}

static void on_stop(struct session *session)
{
    json_object *state = qmp_query(&session->machine->qmp, "query-status", "{}");

    if (strcmp(qmp_text(state, "status"), "internal-error") == 0) {
        say("KVM could not run the guest, as happens inside some virtual machines: drop --kvm");
        end(session, ENDED_BY_CRASH, 0);
    }
    json_object_put(state);
}

static void act_on_qemu_events(struct session *session)
{
    const struct run_options *options = session->options;
    struct qmp *qmp = &session->machine->qmp;

    if (qmp->stopped && options->kvm)
        on_stop(session);
    if (qmp->host_reset)
        expect_reboot(session);

    if (qmp->guest_reset && !options->allow_reboot && seconds_now() > session->rebooting_until) {
        say("triple fault: the guest reset the machine without warning; `-- -d int` shows the "
            "exceptions, and --allow-reboot lets it restart");
        end(session, ENDED_BY_CRASH, 0);
    }
    if (qmp->powered_off)
        guest_ended(session, 0);

    qmp->stopped = qmp->host_reset = qmp->guest_reset = qmp->powered_off = false;
}

/* While the kernel that is being debugged runs, Ctrl-C is meant for it. */
static bool interrupts_kernel(struct session *session)
{
    return session->debugger && session->options->debug.reads_input &&
           debugger_interrupt(session->debugger);
}

/* The debugger has the terminal until it lets the kernel go, and the time-out stands still. */
static void on_kernel_stopped(struct session *session)
{
    struct itimerval time_left;

    setitimer(ITIMER_REAL, &(struct itimerval){0}, &time_left);
    console_lend_terminal(&session->machine->console);

    if (debugger_attend(session->debugger) == DEBUGGER_QUIT)
        end(session, ENDED_NORMALLY, 0);

    console_reclaim_terminal();
    setitimer(ITIMER_REAL, &time_left, NULL);
}

static void on_signal(struct session *session)
{
    int number = signals_take(session->signals);

    /* When gdb has the terminal, Ctrl-C is its way to stop the guest. */
    if (number == 0 || (number == SIGINT && session->options->start_gdb))
        return;
    if (number == SIGINT && interrupts_kernel(session))
        return;

    /* Somebody else's guest never says when its picture is ready, so the time-out does. */
    if (number == SIGALRM && !session->options->own_guest && !session->saw_frame)
        capture(session);
    end(session, ENDED_BY_SIGNAL, number);
}

static void on_input(struct session *session)
{
    struct console *console = &session->machine->console;
    enum console_request request = console_read_input(console);

    if (request != CONSOLE_QUIT && console_holds_interrupt(console) && interrupts_kernel(session)) {
        console->pending_bytes = 0;
        return;
    }

    if (request == CONSOLE_QUIT && !session->options->exec)
        guest_ended(session, 0);
    else if (request != CONSOLE_GO_ON)
        end(session, ENDED_BY_SIGNAL, SIGINT);
}

static void on_unplugged(struct session *session)
{
    const char *problem = session->machine->card->problem;

    if (problem) {
        say("the link to QEMU broke: %s", problem);
        end(session, ENDED_BY_CRASH, 0);
    }
}

/* Piped input waits for the guest to listen, or it would be lost. A typist can see when. */
static bool wants_input(const struct session *session)
{
    const struct console *console = &session->machine->console;

    if (!console->reading || console->pending_bytes)
        return false;
    return console->is_terminal || session->guest_ready ||
           (!session->options->own_guest && console->seen_output);
}

static void wait_for_any(struct session *session, struct pollfd *sources)
{
    const struct run_options *options = session->options;
    bool watch_kvm = options->kvm && options->own_guest && !options->gdb && !session->doubted_kvm &&
                     !session->machine->console.seen_output;
    int ready = poll(sources, SOURCE_COUNT, watch_kvm ? KVM_PATIENCE_MILLISECONDS : -1);

    if (ready < 0 && errno != EINTR)
        fail("cannot wait for QEMU: %m");
    if (ready == 0) {
        say("the guest is still silent; inside a virtual machine KVM can crawl, so try without "
            "--kvm");
        session->doubted_kvm = true;
    }
}

static void wait_and_act(struct session *session, struct pollfd *sources)
{
    struct machine *machine = session->machine;

    sources[SOURCE_INPUT].fd = wants_input(session) ? STDIN_FILENO : -1;
    sources[SOURCE_CONSOLE].events = POLLIN | (machine->console.pending_bytes ? POLLOUT : 0);
    wait_for_any(session, sources);

    if (!console_copy_output(&machine->console))
        end(session, errno == EPIPE ? ENDED_BY_SIGNAL : ENDED_BY_CRASH, SIGPIPE);
    if (sources[SOURCE_SIGNALS].revents)
        on_signal(session);
    if (sources[SOURCE_EVENTS].revents)
        on_guest_events(session);
    if (sources[SOURCE_INPUT].revents)
        on_input(session);
    if (machine->console.pending_bytes)
        console_send_input(&machine->console);
    if (sources[SOURCE_GDB].revents)
        end(session, ENDED_NORMALLY, 0);
    if (sources[SOURCE_DEBUGGER].revents && !session->outcome.ending)
        on_kernel_stopped(session);

    if (sources[SOURCE_LINK].revents) {
        on_unplugged(session);
        sources[SOURCE_LINK].fd = -1;
    }

    bool qemu_left = sources[SOURCE_QMP].revents && !qmp_receive(&machine->qmp);
    if (!session->outcome.ending)
        act_on_qemu_events(session);
    if (qemu_left)
        end(session, ENDED_BY_QEMU, 0);
}

struct outcome session_run(struct machine *machine, const struct run_options *options, int signals,
                           struct debugger *debugger)
{
    struct session session = {
        .options = options, .machine = machine, .signals = signals, .debugger = debugger};

    /* UEFI copies its screen to the serial port, with codes that would wipe the user's terminal. */
    if (options->own_guest && options->firmware == FIRMWARE_UEFI)
        machine->console.first_words = "Gaston, booted by";

    display_announce(&machine->display, &machine->qmp);
    if (options->gdb)
        gdb_support_start(&session.gdb, machine, options);
    else if (!qemu_option_given(options, "-S"))
        qmp_execute(&machine->qmp, "cont", "{}");

    if (!options->start_gdb && !qemu_needs_terminal(options) &&
        (!options->headless || options->exec || options->stay || !options->own_guest))
        console_take_input(&machine->console, options->exec != NULL);

    struct pollfd sources[SOURCE_COUNT] = {
        [SOURCE_SIGNALS] = {signals, POLLIN, 0},
        [SOURCE_CONSOLE] = {machine->console.socket, POLLIN, 0},
        [SOURCE_INPUT] = {STDIN_FILENO, POLLIN, 0},
        [SOURCE_EVENTS] = {machine->events.socket, POLLIN, 0},
        [SOURCE_QMP] = {machine->qmp.lines.socket, POLLIN, 0},
        [SOURCE_LINK] = {machine->card ? machine->card->unplugged : -1, POLLIN, 0},
        [SOURCE_GDB] = {options->start_gdb ? session.gdb.process.ended : -1, POLLIN, 0},
        [SOURCE_DEBUGGER] = {debugger ? debugger_descriptor(debugger) : -1, POLLIN, 0},
    };
    while (session.outcome.ending == ENDED_NOT_YET)
        wait_and_act(&session, sources);

    console_copy_output(&machine->console);
    console_release_held(&machine->console);
    console_restore_terminal();
    if (debugger)
        debugger_detach(debugger);
    if (options->gdb)
        gdb_support_end(&session.gdb);
    return session.outcome;
}

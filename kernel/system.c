/* Builds the file system and starts the first program. */
#include "kernel/system.h"

#include "kernel/fs/archive.h"
#include "kernel/fs/devices.h"
#include "kernel/fs/node.h"
#include "kernel/launcher.h"
#include "kernel/options.h"
#include "kernel/pages.h"
#include "kernel/process/process.h"
#include "kernel/sleep.h"
#include "kernel/syscall/syscall.h"

bool system_wants_demo(void)
{
    return !launcher.exec && !boot_option("shell") && !boot_option("selftest");
}

static void create_files(void)
{
    struct node *node;

    devices_init();
    path_create("/home", NODE_DIRECTORY, &node);
    path_create("/tmp", NODE_DIRECTORY, &node);
    archive_unpack(physical_to_virtual(boot_record.archive_address), boot_record.archive_size, "/");

    if (launcher.files) {
        archive_unpack(launcher.files, launcher.files_size, "/home");
        pages_free(virtual_to_physical(launcher.files), PAGES_FOR(launcher.files_size + 1));
    }
}

void system_start(void)
{
    const char *arguments[] = {"/bin/init", NULL, NULL, NULL};

    if (launcher.exec) {
        arguments[1] = "--once";
        arguments[2] = launcher.exec;
    } else if (boot_option("selftest")) {
        arguments[1] = launcher.headless ? "--once" : "--first";
        arguments[2] = "selftest";
    }

    create_files();
    process_init();
    syscall_init();
    process_start_init(arguments);

    for (;;)
        sleep_uninterruptible(arguments, FOREVER);
}

"""Interrupts and fences, on a device whose DMA is late."""

from course.lab import Body, Check, Lab

SUBMISSIONS = 21
MOST = SUBMISSIONS // 2  # two fences may share an interrupt, so not every one is asked for


def judge(bench):
    boot = bench.boot("--misbehave", "late-dma", "--exec", f"gpuping {SUBMISSIONS - 1}")
    turns = [event[0] for event in boot.events if event.startswith(("write DOORBELL", "fence"))]
    interrupts = len(boot.where("interrupt"))
    looks = len(boot.where("read IRQ_STATUS"))

    yield Check(25, "the driver waits for each fence", turns == ["w", "f"] * SUBMISSIONS,
                f"gpuping waits after each of {SUBMISSIONS} submissions, so doorbells and fences "
                f"should alternate. The device saw {turns.count('w')} and {turns.count('f')}, not "
                "in turn. ring_completed must read the fence from RAM.")
    yield Check(15, "interrupts are enabled", any(boot.values("write IRQ_ENABLE")),
                "The device saw no bit set in IRQ_ENABLE.")
    yield Check(20, "the device sends an MSI", boot.where(r"interrupt .* to 0xfee"),
                "It sent none to the CPU's address, 0xfee..... It needs IRQ_ENABLE, and the "
                "address, data and enable bit of its MSI capability.")
    yield Check(20, "each is acknowledged, so that more can come", interrupts > MOST,
                f"{SUBMISSIONS} submissions raised {interrupts} interrupts. Write IRQ_ACK.")
    yield Check(20, "the handler wakes the sleeper", interrupts > MOST and looks < MOST,
                f"There were {interrupts} interrupts, and the watchdog looked at IRQ_STATUS "
                f"{looks} times. The handler must run, count the interrupt and call gpu_wake.")


LAB = Lab(6, "interrupts and fences", judge=judge, target="build/gaston.iso", files={
    "gpu/driver/ring.c": [Body("ring_completed", "return context->submitted;"),
                          Body("gpu_interrupt")],
    "gpu/driver/start.c": [Body("enable_interrupts")],
    "kernel/pci.c": [Body("pci_enable_msi", "return false;")],
})

"""The classic mistakes, made from gdb: each gets one sentence on the host's terminal."""

from support.gdb import Gdb

INV_INP_CACHE = 0x15


def test_each_classic_mistake_gets_its_sentence_once():
    with Gdb() as gdb:
        def make(mistake, *writes):
            """Makes it twice, on the second context."""
            for _ in range(2):
                gdb("gpu write ABORT[1] 1")
                assert mistake in "".join(gdb(f"gpu write {write}") for write in writes)

        def ring_at(address):
            return [f"RING_BASE_LO[1] (unsigned long) {address} & 0xffffffff",
                    f"RING_BASE_HI[1] (unsigned long) {address} >> 32",
                    "RING_ENTRIES[1] 4", "CONTROL[1] RING_ENABLE"]

        # The driver has not turned bus mastering on yet.
        make("before the ring was enabled", "DOORBELL[1] 1")
        make("bus mastering is off", *ring_at("0x8000"), "DOORBELL[1] 1")

        gdb("tbreak gpu_submit")
        gdb("continue")
        gdb("frame function draw")
        make("virtual addresses", *ring_at("context->ring.cpu"), "DOORBELL[1] 1")

        # The driver's own ring is still zeroes, which are empty submissions.
        gdb("gpu write ABORT[1] 1")
        for write in [*ring_at("context->ring.bus_address"), "DOORBELL[1] 1", "DOORBELL[1] 2",
                      "DOORBELL[1] 3"]:
            gdb(f"gpu write {write}")

        # The buffer's last command is its flush.
        gdb(f"set var scene->commands[commands.bytes / 4 - 1] = {INV_INP_CACHE}")
        gdb.send("continue")
        gdb.machine.expect("drew 1024x768")

    sentences = [line for line in gdb.machine.errors.text.splitlines() if line.startswith("DPVM: ")]
    mistakes = ["before the ring was enabled", "bus mastering is off", "virtual addresses",
                "never acknowledged", "flush_out_cache"]
    assert len(sentences) == len(mistakes), sentences
    for sentence, mistake in zip(sentences, mistakes):
        assert mistake in sentence

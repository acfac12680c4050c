/* Configuration space, the registers, interrupts, and the advice that mistakes with them earn. */
#include <string.h>

#include "gpu/spec/tables.h"
#include "tests/unit/rig.h"

static void assert_advice(uint32_t bits)
{
    assert_int_equal(atomic_exchange(&rig.advice, 0), bits);
}
#define ADVICE(name) (1U << DPVM_ADVICE_##name)

TEST(configuration_space_is_a_pci_header)
{
    assert_int_equal(dpvm_config_read(rig.device, 0x00, 4), 0xd9a01234);
    assert_int_equal(dpvm_config_read(rig.device, 0x08, 4) >> 8, 0x030200);
    assert_int_equal(dpvm_config_read(rig.device, dpvm_config_read(rig.device, 0x34, 1), 2), 5);

    for (uint32_t offset = 0; offset < 0x1000; offset += 4)
        dpvm_config_write(rig.device, offset, 4, UINT32_MAX);
    assert_int_equal(dpvm_config_read(rig.device, 0x00, 4), 0xd9a01234);
    assert_int_equal(dpvm_config_read(rig.device, 0x10, 4), 0xffffc000);
    assert_int_equal(dpvm_config_read(rig.device, 0x14, 4), 0);
    assert_int_equal(dpvm_config_read(rig.device, 0xfe, 4), UINT32_MAX);
}

TEST(nothing_decodes_without_memory_enable)
{
    assert_memory_equal((uint32_t[]){rig_read(0, DPVM_REG_ID)}, "DPVM", 4);
    dpvm_config_write(rig.device, RIG_PCI_COMMAND, 2, 0);
    rig_write(0, DPVM_REG_SCRATCH, 5);
    assert_int_equal(rig_read(0, DPVM_REG_ID), UINT32_MAX);
    assert_int_equal(dpvm_device_peek(rig.device, DPVM_REG_SCRATCH), 0);
    assert_advice(ADVICE(DECODING_OFF));
}

TEST(wrong_accesses_change_nothing)
{
    dpvm_bar_write(rig.device, DPVM_REG_SCRATCH, 2, 5);
    dpvm_bar_write(rig.device, DPVM_REG_SCRATCH + 1, 4, 5);
    assert_int_equal(rig_read(0, DPVM_REG_SCRATCH), 0);
    assert_int_equal(rig_read(0, DPVM_BAR_BYTES), UINT32_MAX);
    assert_advice(ADVICE(BAD_ACCESS));

    for (const struct dpvm_register_info *reg = dpvm_register_table; reg->name; reg++) {
        if (reg->access != DPVM_READ_ONLY)
            continue;
        uint32_t before = rig_read(0, reg->offset);
        rig_write(0, reg->offset, ~before);
        assert_int_equal(rig_read(0, reg->offset), before);
        assert_advice(ADVICE(READ_ONLY));
    }

    rig_write(0, DPVM_REG_RING_ENTRIES, 2);
    assert_int_equal(rig_read(0, DPVM_REG_RING_ENTRIES), RIG_RING_ENTRIES);
    assert_advice(ADVICE(RING_IN_USE));

    rig_write(1, DPVM_REG_DOORBELL, 1);
    assert_int_equal(rig_read(1, DPVM_REG_STATE), 0);
    assert_advice(ADVICE(EARLY_DOORBELL));
}

TEST(first_contact_needs_no_page_tables)
{
    uint32_t *words = rig_allocate(8);
    rig_write(1, DPVM_REG_RING_BASE_LO, rig_address(rig_allocate(64)));
    rig_write(1, DPVM_REG_RING_ENTRIES, RIG_RING_ENTRIES);
    rig_write(1, DPVM_REG_WRITEBACK_LO, rig_address(words));
    rig_write(1, DPVM_REG_CONTROL, DPVM_CONTROL_RING_ENABLE);
    dpvm_cmd_fill(COMMANDS, rig_address(words + 1), 4, 42);
    rig_submit(1);
    assert_int_equal(rig_wait(1).code, DPVM_FAULT_NONE);
    assert_memory_equal(words, ((uint32_t[]){1, 42}), 8);
    assert_advice(0);

    dpvm_cmd_fill(COMMANDS, 0xffff800000100000, 4, 42);
    rig_submit(1);
    assert_int_equal(rig_wait(1).code, DPVM_FAULT_NOT_MEMORY);
    assert_advice(ADVICE(VIRTUAL_ADDRESS));
}

TEST(an_interrupt_comes_once_until_it_is_acknowledged)
{
    rig_run();
    assert_int_equal(rig_read(0, DPVM_REG_IRQ_STATUS), 1);
    assert_int_equal(rig.interrupts, 0);

    rig_write(0, DPVM_REG_IRQ_ENABLE, 1);
    assert_int_equal(rig.interrupts, 1);
    rig_run();
    assert_int_equal(rig.interrupts, 1);
    assert_advice(ADVICE(UNACKNOWLEDGED));

    rig_write(0, DPVM_REG_IRQ_ACK, 1);
    rig_run();
    assert_int_equal(rig.interrupts, 2);

    rig_write(0, DPVM_REG_IRQ_ACK, 1);
    dpvm_cmd_fill(COMMANDS, RIG_UNMAPPED, 4, 0);
    rig_run_to_fault(DPVM_FAULT_UNMAPPED);
    assert_int_equal(rig.interrupts, 3);
    assert_advice(0);
}

TEST(scrubbing_clears_just_its_pages)
{
    enum {
        BYTES = 3 * DPVM_PAGE_BYTES
    };
    uint8_t *copy = rig_allocate(BYTES);
    dpvm_cmd_fill(COMMANDS, RIG_GPU_MEMORY, BYTES, UINT32_MAX);
    rig_run();

    rig_write(0, DPVM_REG_SCRUB_FIRST, 1);
    rig_write(0, DPVM_REG_SCRUB_PAGES, 1);
    rig_write(0, DPVM_REG_SCRUB_PAGES, UINT32_MAX);
    assert_advice(ADVICE(BAD_SCRUB));

    dpvm_cmd_copy(COMMANDS, rig_address(copy), RIG_GPU_MEMORY, BYTES);
    rig_run();
    for (int i = 0; i < BYTES; i++)
        assert_int_equal(copy[i], i / DPVM_PAGE_BYTES == 1 ? 0 : 0xff);
}

TEST(a_missing_flush_earns_advice)
{
    rig_program(".group 1\n store buf0[0], 1");
    dpvm_cmd_set_buffer(COMMANDS, 0, RIG_GPU_MEMORY, 4);
    dpvm_cmd_launch_grid(COMMANDS, 1, 1, 1);
    dpvm_cmd_flush_out_cache(COMMANDS);
    rig_run();
    assert_advice(0);

    dpvm_cmd_launch_grid(COMMANDS, 1, 1, 1);
    rig_run();
    assert_advice(ADVICE(MISSING_FLUSH));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        RIG_TEST(test_configuration_space_is_a_pci_header),
        RIG_TEST(test_nothing_decodes_without_memory_enable),
        RIG_TEST(test_wrong_accesses_change_nothing),
        RIG_TEST(test_first_contact_needs_no_page_tables),
        RIG_TEST(test_an_interrupt_comes_once_until_it_is_acknowledged),
        RIG_TEST(test_scrubbing_clears_just_its_pages),
        RIG_TEST(test_a_missing_flush_earns_advice),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

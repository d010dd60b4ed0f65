/* A QEMU plugin. At each sched_yield of an AArch64 program, it logs the instructions executed since the last one. */

#include <inttypes.h>
#include <stdio.h>

#include "qemu_plugin.h"

enum { SCHED_YIELD = 124 };

static uint64_t executed;

static void on_execution(unsigned cpu, void *instructions) {
    executed += (uintptr_t)instructions;
}

static void on_translation(plugin_id id, struct block *block) {
    qemu_plugin_register_vcpu_tb_exec_cb(block, on_execution, 0, (void *)qemu_plugin_tb_n_insns(block));
}

static void on_system_call(plugin_id id, unsigned cpu, int64_t number, uint64_t a, uint64_t b, uint64_t c) {
    if (number == SCHED_YIELD) {
        dprintf(1, "%" PRIu64 "\n", executed);
        executed = 0;
    }
}

int qemu_plugin_install(plugin_id id, const void *info, int argc, char **argv) {
    qemu_plugin_register_vcpu_tb_trans_cb(id, on_translation);
    qemu_plugin_register_vcpu_syscall_cb(id, on_system_call);
    return 0;
}

/* Debian does not ship QEMU's header for plugins, so this is the part of it that ours need. */

#include <stddef.h>
#include <stdint.h>

typedef uint64_t plugin_id;
struct block;
struct instruction;

enum { LOADS_AND_STORES = 3 };

void qemu_plugin_register_vcpu_tb_trans_cb(plugin_id, void (*)(plugin_id, struct block *));
void qemu_plugin_register_vcpu_tb_exec_cb(struct block *, void (*)(unsigned cpu, void *data), int flags, void *data);
void qemu_plugin_register_vcpu_mem_cb(struct instruction *,
                                      void (*)(unsigned cpu, uint32_t info, uint64_t address, void *data), int flags,
                                      int kinds, void *data);
void qemu_plugin_register_vcpu_syscall_cb(plugin_id, void (*)(plugin_id, unsigned cpu, int64_t number, uint64_t first,
                                                              uint64_t second, uint64_t third));
void qemu_plugin_register_atexit_cb(plugin_id, void (*)(plugin_id, void *data), void *data);

uint64_t qemu_plugin_start_code(void);
uint64_t qemu_plugin_tb_vaddr(const struct block *);
size_t qemu_plugin_tb_n_insns(const struct block *);
struct instruction *qemu_plugin_tb_get_insn(const struct block *, size_t index);

int qemu_plugin_version = PLUGIN_VERSION;

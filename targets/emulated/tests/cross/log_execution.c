/* A QEMU plugin. It logs all that an AArch64 program with one thread does, as 64-bit words on the standard output.
   arm_leaks/log.rs reads them. The program's memory is at the same addresses in QEMU's own process. */

#define _GNU_SOURCE
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "qemu_plugin.h"

/* The top byte of a record's first word. The rest of that word, and then the words that follow, are: */
enum record {
    TRANSLATION, /* the number of instructions; the block's address; the program's; each instruction */
    BLOCK,       /* how many translations came before this block's */
    ACCESS,      /* the instruction's index in its block, above the 47 bits of the address */
    REQUEST,     /* the code of a request to the checker; the address that it is about; the length */
    LINE,        /* the length of what the program printed; each byte */
};

enum { WRITE = 64, CAPACITY = 1 << 15 };

/* ldr xzr, [x4], with which `latkex_kernels::checker` shows a request. */
static const uint32_t LOAD_OF_REQUEST = 0xf940009f;

static int log_file;
static uint64_t buffer[CAPACITY];
static size_t buffered;

static void flush(plugin_id id, void *unused) {
    ssize_t size = buffered * sizeof *buffer;
    if (write(log_file, buffer, size) != size) {
        _exit(EXIT_FAILURE);
    }
    buffered = 0;
}

static void put(uint64_t word) {
    buffer[buffered++] = word;
    if (buffered == CAPACITY) {
        flush(0, NULL);
    }
}

static void begin(enum record record, uint64_t rest) {
    put((uint64_t)record << 56 | rest);
}

/* The index of the instruction in this block whose access was logged last. */
static void *last_to_access;

static void on_block(unsigned cpu, void *number) {
    begin(BLOCK, (uintptr_t)number);
    last_to_access = (void *)-1;
}

/* QEMU reports a wide access in pieces. NEON has no gather, so the first piece's address gives all the others. */
static void on_access(unsigned cpu, uint32_t info, uint64_t address, void *index) {
    if (index != last_to_access) {
        begin(ACCESS, (uint64_t)(uintptr_t)index << 47 | address);
        last_to_access = index;
    }
}

static void on_request(unsigned cpu, uint32_t info, uint64_t address, void *index) {
    const uint64_t *request = (const uint64_t *)address;
    on_access(cpu, info, address, index);
    begin(REQUEST, (uint32_t)request[0]);
    put(request[1]);
    put(request[2]);
}

static void on_translation(plugin_id id, struct block *block) {
    static uintptr_t translations;
    const uint32_t *code = (const uint32_t *)qemu_plugin_tb_vaddr(block);
    size_t count = qemu_plugin_tb_n_insns(block);
    begin(TRANSLATION, count);
    put((uintptr_t)code);
    put(qemu_plugin_start_code());
    qemu_plugin_register_vcpu_tb_exec_cb(block, on_block, 0, (void *)translations++);
    for (uintptr_t index = 0; index < count; index++) {
        put(code[index]);
        qemu_plugin_register_vcpu_mem_cb(qemu_plugin_tb_get_insn(block, index),
                                         code[index] == LOAD_OF_REQUEST ? on_request : on_access, 0, LOADS_AND_STORES,
                                         (void *)index);
    }
}

static void on_system_call(plugin_id id, unsigned cpu, int64_t number, uint64_t file, uint64_t text, uint64_t length) {
    if (number == WRITE && file == STDOUT_FILENO) {
        begin(LINE, length);
        for (size_t i = 0; i < length; i++) {
            put(((const uint8_t *)text)[i]);
        }
    }
}

int qemu_plugin_install(plugin_id id, const void *info, int argc, char **argv) {
    /* What the program prints is in the log, and must not reach the pipe a second time. */
    log_file = dup(STDOUT_FILENO);
    dup2(open("/dev/null", O_WRONLY), STDOUT_FILENO);
    fcntl(log_file, F_SETPIPE_SZ, sizeof buffer);
    qemu_plugin_register_vcpu_tb_trans_cb(id, on_translation);
    qemu_plugin_register_vcpu_syscall_cb(id, on_system_call);
    qemu_plugin_register_atexit_cb(id, flush, NULL);
    return 0;
}

/* What is safe for one use works in the process that made it, and not in that process's child. */

#define _POSIX_C_SOURCE 200809L
#include <sys/wait.h>
#include <unistd.h>

#include "caller.h"

static const uint8_t ID[LATKEX_RELAY_ID_LEN] = {7};

/* The call is made in a child, and then here. */
#define IN_BOTH(call, is_refused_in_child)                                                          \
    do {                                                                                            \
        pid_t child = fork();                                                                       \
        if (child == 0) {                                                                           \
            latkex_status status = (call);                                                          \
            int is_refused = status == LATKEX_FAILED && strstr(latkex_last_error(), "fork");        \
            _exit(!((is_refused_in_child) ? is_refused : status == LATKEX_OK));                     \
        }                                                                                           \
        int ending;                                                                                 \
        assert(child > 0 && waitpid(child, &ending, 0) == child && ending == 0);                    \
        OK(call);                                                                                   \
    } while (0)

static int allows_one_use(const char *name) {
    return strstr(name, "bcns") || strstr(name, "newhope") || strstr(name, "frodo-") || strstr(name, "eFrodo") ||
           strstr(name, "efrodo");
}

static int exchange(const latkex_kem *kem) {
    latkex_kem_info info;
    latkex_secret *secret;
    OK(latkex_kem_describe(kem, &info));
    uint8_t public_key[info.public_key_len], ciphertext[info.ciphertext_len];
    uint8_t sent[info.shared_secret_len], received[info.shared_secret_len];
    OK(latkex_generate(kem, &secret, public_key, sizeof public_key));
    OK(latkex_encapsulate(kem, public_key, sizeof public_key, ciphertext, sizeof ciphertext, sent, sizeof sent));
    IN_BOTH(latkex_decapsulate(&secret, ciphertext, sizeof ciphertext, received, sizeof received),
            allows_one_use(info.name));
    assert(memcmp(sent, received, sizeof sent) == 0);
    return allows_one_use(info.name);
}

static void circuit(const char *name, const latkex_onion_key *key) {
    latkex_handshake *handshake;
    latkex_handshake_info info;
    latkex_client *client;
    OK(latkex_handshake_new(name, &handshake));
    OK(latkex_handshake_describe(handshake, &info));
    uint8_t request[info.request_len], reply[info.reply_len], keys[32];
    OK(latkex_handshake_start(handshake, ID, sizeof ID, key->public_key, sizeof key->public_key, &client, request,
                              sizeof request));
    OK(latkex_handshake_respond(handshake, ID, sizeof ID, key, 1, request, sizeof request, reply, sizeof reply, keys,
                                sizeof keys));
    IN_BOTH(latkex_handshake_finish(&client, reply, sizeof reply, keys, sizeof keys), allows_one_use(name));
    latkex_handshake_free(handshake);
}

static void circuit_with_messages(const char *name, const latkex_onion_key *key) {
    latkex_handshake_v2 *handshake;
    latkex_handshake_info info;
    latkex_client_v2 *client;
    latkex_responder_v2 *responder;
    latkex_bytes *heard, *told;
    OK(latkex_handshake_v2_new(name, &handshake));
    OK(latkex_handshake_v2_describe(handshake, &info));
    uint8_t request[info.request_len], reply[info.reply_len], keys[32];
    OK(latkex_handshake_v2_start(handshake, ID, sizeof ID, key->public_key, sizeof key->public_key, NULL, 0, &client,
                                 request, sizeof request));
    OK(latkex_handshake_v2_open(handshake, ID, sizeof ID, key, 1, request, sizeof request, &responder, &heard));
    IN_BOTH(latkex_handshake_v2_respond(&responder, NULL, 0, reply, sizeof reply, keys, sizeof keys), 1);
    IN_BOTH(latkex_handshake_v2_finish(&client, reply, sizeof reply, &told, keys, sizeof keys), allows_one_use(name));
    latkex_bytes_free(heard), latkex_bytes_free(told), latkex_handshake_v2_free(handshake);
}

int main(void) {
    int refused = 0;
    size_t index = 0;
    for (latkex_kem *kem; latkex_kem_new_by_index(index, &kem) == LATKEX_OK; index++) {
        refused += exchange(kem);
        latkex_kem_free(kem);
    }
    latkex_onion_key key;
    OK(latkex_onion_key_generate(&key));
    const char *names[] = {"null", "mlkem768", "newhope2016", "mlkem768+bcns15"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        circuit(names[i], &key);
        circuit_with_messages(names[i], &key);
    }
    printf("%d schemes refused a fork\n", refused);
    return 0;
}

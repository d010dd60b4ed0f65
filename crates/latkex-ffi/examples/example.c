/* A key exchange and a circuit handshake, with both ends in one process.
 *
 *     cc example.c $(pkg-config --cflags --libs latkex) -o example
 *     ./example [SCHEME [HANDSHAKE]]
 */

#include <latkex.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void check(latkex_status status) {
    if (status != LATKEX_OK) {
        fprintf(stderr, "error: %s\n", latkex_last_error());
        exit(EXIT_FAILURE);
    }
}

static uint8_t *allocate(size_t len) {
    uint8_t *buffer = malloc(len);
    if (!buffer) {
        perror("malloc");
        exit(EXIT_FAILURE);
    }
    return buffer;
}

/* The compiler may drop a memset before free, but not these writes. */
static void wipe(void *secret, size_t len) {
    for (volatile uint8_t *byte = secret; len > 0; len--) {
        *byte++ = 0;
    }
}

static int report(const char *name, size_t sent, size_t returned, int agree) {
    printf("%s: %zu bytes out, %zu back, and the keys %s\n", name, sent, returned, agree ? "agree" : "DIFFER");
    return agree;
}

/* Neither end learns who the other is: sign the messages, or send them over an authenticated channel. */
static int exchange_keys(const char *name) {
    static const uint8_t context[] = "example.org file transfer v1";
    latkex_kem *kem;
    latkex_kem_info info;
    check(latkex_kem_new(name, &kem));
    check(latkex_kem_describe(kem, &info));
    uint8_t *public_key = allocate(info.public_key_len);
    uint8_t *ciphertext = allocate(info.ciphertext_len);
    uint8_t *shared = allocate(info.shared_secret_len);
    uint8_t initiator_key[32], responder_key[32];

    /* The initiator sends public_key. */
    latkex_secret *secret;
    check(latkex_generate(kem, &secret, public_key, info.public_key_len));

    /* The responder sends ciphertext. */
    check(latkex_encapsulate(kem, public_key, info.public_key_len, ciphertext, info.ciphertext_len, shared,
                             info.shared_secret_len));
    check(latkex_derive_key(kem, shared, info.shared_secret_len, public_key, info.public_key_len, ciphertext,
                            info.ciphertext_len, context, sizeof context - 1, responder_key, sizeof responder_key));
    wipe(shared, info.shared_secret_len);

    /* The initiator uses up its secret. */
    check(latkex_decapsulate(&secret, ciphertext, info.ciphertext_len, shared, info.shared_secret_len));
    check(latkex_derive_key(kem, shared, info.shared_secret_len, public_key, info.public_key_len, ciphertext,
                            info.ciphertext_len, context, sizeof context - 1, initiator_key, sizeof initiator_key));
    wipe(shared, info.shared_secret_len);

    int agree = report(info.name, info.public_key_len, info.ciphertext_len,
                       memcmp(initiator_key, responder_key, sizeof initiator_key) == 0);
    wipe(initiator_key, sizeof initiator_key);
    wipe(responder_key, sizeof responder_key);
    free(shared);
    free(ciphertext);
    free(public_key);
    latkex_kem_free(kem);
    return agree;
}

/* The client knows the relay's identity and public onion key beforehand, and so learns whom it has reached. */
static int build_circuit(const char *name) {
    static const uint8_t id[LATKEX_RELAY_ID_LEN] = "relay.example.org";
    latkex_onion_key onion_key;
    check(latkex_onion_key_generate(&onion_key));
    latkex_handshake *handshake;
    latkex_handshake_info info;
    check(latkex_handshake_new(name, &handshake));
    check(latkex_handshake_describe(handshake, &info));
    uint8_t *request = allocate(info.request_len);
    uint8_t *reply = allocate(info.reply_len);
    uint8_t client_keys[64], relay_keys[64];

    latkex_client *client;
    check(latkex_handshake_start(handshake, id, sizeof id, onion_key.public_key, sizeof onion_key.public_key, &client,
                                 request, info.request_len));
    check(latkex_handshake_respond(handshake, id, sizeof id, &onion_key, 1, request, info.request_len, reply,
                                   info.reply_len, relay_keys, sizeof relay_keys));
    check(latkex_handshake_finish(&client, reply, info.reply_len, client_keys, sizeof client_keys));

    int agree =
        report(info.name, info.request_len, info.reply_len, memcmp(client_keys, relay_keys, sizeof client_keys) == 0);
    wipe(client_keys, sizeof client_keys);
    wipe(relay_keys, sizeof relay_keys);
    wipe(&onion_key, sizeof onion_key);
    free(reply);
    free(request);
    latkex_handshake_free(handshake);
    return agree;
}

int main(int argc, char **argv) {
    int agree = exchange_keys(argc > 1 ? argv[1] : "X25519MLKEM768") && build_circuit(argc > 2 ? argv[2] : "mlkem768");
    return agree ? EXIT_SUCCESS : EXIT_FAILURE;
}

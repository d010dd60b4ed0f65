/* Calls of the C API, for `cargo xtask bench interfaces`. See mod.rs. It takes no care of its secrets. */

#include <latkex.h>

#include "../../../lab/src/sealed/peer.h"

enum { CALL, SCHEME, FIELDS };
enum { ROOM = 1 << 15, CIRCUIT_KEYS_LEN = 92 };

#define CHECK(call) assert((call) == LATKEX_OK)

/* What the last request made ready. */
static void (*call)(void);
static uint8_t *input;
static size_t input_len;
static latkex_kem *kem;
static latkex_kem_info lengths;
static latkex_public_key *parsed;
static latkex_handshake *handshake;
static latkex_handshake_v2 *handshake_v2;
static latkex_handshake_info circuit_lengths;
static latkex_onion_key onion_key;
static const uint8_t relay_id[LATKEX_RELAY_ID_LEN];

static uint8_t request[ROOM], reply[ROOM], sent[ROOM], received[ROOM];

static void exchange(void) {
    latkex_secret *secret;
    size_t public_len = lengths.public_key_len, reply_len = lengths.ciphertext_len, len = lengths.shared_secret_len;
    CHECK(latkex_generate(kem, &secret, request, public_len));
    CHECK(latkex_encapsulate(kem, request, public_len, reply, reply_len, sent, len));
    CHECK(latkex_decapsulate(&secret, reply, reply_len, received, len));
    assert(memcmp(sent, received, len) == 0);
}

static void encapsulate(void) {
    CHECK(latkex_public_key_encapsulate(parsed, reply, lengths.ciphertext_len, sent, lengths.shared_secret_len));
}

static void derive(void) {
    static const uint8_t context[] = "latkex benchmark";
    CHECK(latkex_derive_key(kem, sent, lengths.shared_secret_len, request, lengths.public_key_len, reply,
                            lengths.ciphertext_len, context, sizeof context - 1, input, input_len));
}

#define LOAD(name, type, function, ...)                   \
    static void name(void) {                              \
        latkex_##type *key;                               \
        CHECK(latkex_##type##_##function(__VA_ARGS__, &key)); \
        latkex_##type##_free(key);                        \
    }

LOAD(secret_seed, private_key, from_seed, kem, input, input_len)
LOAD(secret_raw, private_key, from_bytes, kem, input, input_len)
LOAD(secret_file, private_key, from_file_contents, input, input_len)
LOAD(public_raw, public_key, from_bytes, kem, input, input_len)
LOAD(public_file, public_key, from_file_contents, input, input_len)

static void circuit(void) {
    latkex_client *client;
    size_t request_len = circuit_lengths.request_len, reply_len = circuit_lengths.reply_len;
    CHECK(latkex_handshake_start(handshake, relay_id, sizeof relay_id, onion_key.public_key, LATKEX_ONION_KEY_LEN,
                                 &client, request, request_len));
    CHECK(latkex_handshake_respond(handshake, relay_id, sizeof relay_id, &onion_key, 1, request, request_len, reply,
                                   reply_len, sent, CIRCUIT_KEYS_LEN));
    CHECK(latkex_handshake_finish(&client, reply, reply_len, received, CIRCUIT_KEYS_LEN));
    assert(memcmp(sent, received, CIRCUIT_KEYS_LEN) == 0);
}

static void circuit_v2(void) {
    latkex_client_v2 *client;
    latkex_responder_v2 *responder;
    latkex_bytes *question, *answer;
    size_t request_len = circuit_lengths.request_len + input_len, reply_len = circuit_lengths.reply_len + input_len;
    CHECK(latkex_handshake_v2_start(handshake_v2, relay_id, sizeof relay_id, onion_key.public_key,
                                    LATKEX_ONION_KEY_LEN, input, input_len, &client, request, request_len));
    CHECK(latkex_handshake_v2_open(handshake_v2, relay_id, sizeof relay_id, &onion_key, 1, request, request_len,
                                   &responder, &question));
    CHECK(latkex_handshake_v2_respond(&responder, input, input_len, reply, reply_len, sent, CIRCUIT_KEYS_LEN));
    CHECK(latkex_handshake_v2_finish(&client, reply, reply_len, &answer, received, CIRCUIT_KEYS_LEN));
    assert(memcmp(sent, received, CIRCUIT_KEYS_LEN) == 0);
    latkex_bytes_free(question);
    latkex_bytes_free(answer);
}

static const struct {
    const char *name;
    void (*call)(void);
} CALLS[] = {
    {"exchange", exchange},       {"encapsulate", encapsulate}, {"derive", derive},
    {"secret seed", secret_seed}, {"secret raw", secret_raw},   {"secret file", secret_file},
    {"public raw", public_raw},   {"public file", public_file}, {"circuit", circuit},
    {"circuit v2", circuit_v2},
};

/* There are few requests, so what an earlier one made is not freed. */
static void start(char **fields) {
    call = NULL;
    for (size_t i = 0; i < sizeof CALLS / sizeof *CALLS; i++) {
        if (strcmp(CALLS[i].name, fields[CALL]) == 0) call = CALLS[i].call;
    }
    assert(call);
    input = load("input", &input_len);
    if (call == circuit) {
        CHECK(latkex_handshake_new(fields[SCHEME], &handshake));
        CHECK(latkex_handshake_describe(handshake, &circuit_lengths));
    } else if (call == circuit_v2) {
        CHECK(latkex_handshake_v2_new(fields[SCHEME], &handshake_v2));
        CHECK(latkex_handshake_v2_describe(handshake_v2, &circuit_lengths));
    } else {
        CHECK(latkex_kem_new(fields[SCHEME], &kem));
        CHECK(latkex_kem_describe(kem, &lengths));
    }
    if (call == derive) exchange();
    if (call == encapsulate) CHECK(latkex_public_key_from_bytes(kem, input, input_len, &parsed));
}

static void repeat(void) {
    call();
}

int main(void) {
    CHECK(latkex_onion_key_generate(&onion_key));
    return answer_requests(FIELDS, start, repeat);
}

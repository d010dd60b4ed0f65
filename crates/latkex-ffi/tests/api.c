/* The C API as C sees it: every scheme, every way to call it wrongly, and many threads. */

#include "caller.h"

enum { THREADS = 8 };

static const uint8_t ID[LATKEX_RELAY_ID_LEN] = {1};

enum { EXCHANGE_ARGUMENTS = 16, HANDSHAKE_ARGUMENTS = 14 };

static void exchange(const latkex_kem *kem, spoiler *s) {
    latkex_kem_info info;
    OK(latkex_kem_describe(kem, &info));
    buffer public_key = allocate(info.public_key_len), ciphertext = allocate(info.ciphertext_len);
    buffer sent = allocate(info.shared_secret_len), received = allocate(info.shared_secret_len);
    buffer key = allocate(32), other_key = allocate(32), context = {(uint8_t *)"test", 4};
    latkex_secret *secret = NULL;

    STEP(latkex_generate(POINTER(0, kem), POINTER(1, &secret), EXACT(2, public_key)));
    STEP(latkex_encapsulate(POINTER(3, kem), EXACT(4, public_key), EXACT(5, ciphertext), EXACT(6, sent)));
    STEP(latkex_decapsulate(POINTER(7, &secret), EXACT(8, ciphertext), EXACT(9, received)));
    assert(secret == NULL && memcmp(sent.bytes, received.bytes, sent.len) == 0);
    FAILS(latkex_decapsulate(&secret, ciphertext.bytes, ciphertext.len, received.bytes, received.len),
          LATKEX_NULL_POINTER, "only once");

    STEP(latkex_derive_key(POINTER(10, kem), EXACT(11, sent), EXACT(12, public_key), EXACT(13, ciphertext),
                           WITHIN(14, context, 0, INT32_MAX), KEYS(15, key)));
    OK(latkex_derive_key(kem, sent.bytes, sent.len, public_key.bytes, public_key.len, ciphertext.bytes, ciphertext.len,
                         NULL, 0, other_key.bytes, other_key.len));
    assert(memcmp(key.bytes, other_key.bytes, key.len) != 0);

clean_up:
    latkex_secret_free(secret);
    free(public_key.bytes), free(ciphertext.bytes), free(sent.bytes), free(received.bytes);
    free(key.bytes), free(other_key.bytes);
}

static void shake_hands(const latkex_handshake *handshake, spoiler *s) {
    latkex_handshake_info info;
    latkex_onion_key pairs[2];
    OK(latkex_handshake_describe(handshake, &info));
    OK(latkex_onion_key_generate(&pairs[0]));
    OK(latkex_onion_key_generate(&pairs[1]));
    buffer request = allocate(info.request_len), reply = allocate(info.reply_len);
    buffer client_keys = allocate(92), relay_keys = allocate(92);
    buffer id = {(uint8_t *)ID, sizeof ID}, known = {pairs[1].public_key, LATKEX_ONION_KEY_LEN};
    buffer held = {(uint8_t *)pairs, 2};
    latkex_client *client = NULL;

    STEP(latkex_handshake_start(POINTER(0, handshake), EXACT(1, id), EXACT(2, known), POINTER(3, &client),
                                EXACT(4, request)));
    STEP(latkex_handshake_respond(POINTER(5, handshake), EXACT(6, id), WITHIN(7, held, 1, LATKEX_MAX_ONION_KEYS),
                                  EXACT(8, request), EXACT(9, reply), KEYS(10, relay_keys)));
    STEP(latkex_handshake_finish(POINTER(11, &client), EXACT(12, reply), KEYS(13, client_keys)));
    assert(client == NULL && memcmp(client_keys.bytes, relay_keys.bytes, 92) == 0);

    /* A relay without that key refuses. A replayed reply uses a new client up, and leaves its output alone. */
    FAILS(latkex_handshake_respond(handshake, ID, sizeof ID, pairs, 1, request.bytes, request.len, reply.bytes,
                                   reply.len, relay_keys.bytes, 92), LATKEX_REFUSED, "onion key");
    OK(latkex_handshake_start(handshake, ID, sizeof ID, known.bytes, known.len, &client, request.bytes, request.len));
    FAILS(latkex_handshake_finish(&client, reply.bytes, reply.len, client_keys.bytes, 92), LATKEX_REFUSED, "authent");
    assert(client == NULL && memcmp(client_keys.bytes, relay_keys.bytes, 92) == 0);

clean_up:
    latkex_client_free(client);
    free(request.bytes), free(reply.bytes), free(client_keys.bytes), free(relay_keys.bytes);
}

static void test_look_up(void) {
    latkex_kem *kem;
    latkex_kem_info info;
    OK(latkex_kem_new("ml_kem_768", &kem));
    OK(latkex_kem_describe(kem, &info));
    assert(strcmp(info.name, "ML-KEM-768") == 0 && info.maturity == LATKEX_STANDARD);
    assert(info.public_key_len == 1184 && info.ciphertext_len == 1088 && info.shared_secret_len == 32);
    uint8_t bad_key[1184], ciphertext[1088] = {0}, shared[32] = {0}, key[32];
    memset(bad_key, 0xff, sizeof bad_key);
    assert(latkex_encapsulate(kem, bad_key, 1184, ciphertext, 1088, shared, 32) == LATKEX_REFUSED);
    FAILS(latkex_derive_key(kem, shared, 32, bad_key, 1184, ciphertext, 1088, NULL, 0, key, 32), LATKEX_BAD_KEY, "zeros");
    FAILS(latkex_kem_describe(kem, NULL), LATKEX_NULL_POINTER, "info");
    FAILS(latkex_kem_describe(NULL, &info), LATKEX_NULL_POINTER, "kem");
    latkex_kem_free(kem);

    OK(latkex_kem_new("x25519_frodo640aes", &kem));
    OK(latkex_kem_describe(kem, &info));
    assert(info.maturity == LATKEX_PRIVATE);
    latkex_kem_free(kem);

    FAILS(latkex_kem_new("mlkem769", &kem), LATKEX_UNKNOWN_NAME, "ML-KEM-768");
    assert(kem == NULL);
    FAILS(latkex_kem_new("\xff", &kem), LATKEX_UNKNOWN_NAME, "UTF-8");
    FAILS(latkex_kem_new(NULL, &kem), LATKEX_NULL_POINTER, "name");
    FAILS(latkex_kem_new("mlkem768", NULL), LATKEX_NULL_POINTER, "kem");
    FAILS(latkex_kem_new_by_index(0, NULL), LATKEX_NULL_POINTER, "kem");

    latkex_handshake *handshake;
    FAILS(latkex_handshake_new("frodo-challenge", &handshake), LATKEX_UNKNOWN_NAME, "weak");
    FAILS(latkex_handshake_new("frodo640aes", &handshake), LATKEX_UNKNOWN_NAME, "32 bytes");
    FAILS(latkex_handshake_new(NULL, &handshake), LATKEX_NULL_POINTER, "name");
    FAILS(latkex_handshake_new_by_tor_type(3, &handshake), LATKEX_UNKNOWN_NAME, "0x0003");
    FAILS(latkex_handshake_describe(NULL, NULL), LATKEX_NULL_POINTER, "handshake");
    FAILS(latkex_onion_key_generate(NULL), LATKEX_NULL_POINTER, "key");
    latkex_kem_free(NULL), latkex_secret_free(NULL), latkex_handshake_free(NULL), latkex_client_free(NULL);
}

static size_t test_every_scheme(void) {
    size_t index = 0;
    for (latkex_kem *kem; latkex_kem_new_by_index(index, &kem) == LATKEX_OK; index++) {
        exchange(kem, &(spoiler){.fault = NONE});
        latkex_kem_free(kem);
    }
    static const uint16_t types[] = {0x0002, 0x0101, 0x0102, 0x0103, 0x0104};
    for (size_t i = 0; i < sizeof types / sizeof *types; i++) {
        latkex_handshake *handshake;
        OK(latkex_handshake_new_by_tor_type(types[i], &handshake));
        shake_hands(handshake, &(spoiler){.fault = NONE});
        latkex_handshake_free(handshake);
    }
    return index;
}

static latkex_kem *shared_kem;
static latkex_handshake *shared_handshake;

/* Each thread takes a share of the faults, so that successes and failures run side by side. */
static void *spoil_arguments(void *first) {
    for (int target = *(int *)first; target < EXCHANGE_ARGUMENTS; target += THREADS) {
        for (int fault = NONE; fault < FAULTS; fault++) {
            spoiler for_exchange = {fault, target, LATKEX_OK}, for_handshake = for_exchange;
            exchange(shared_kem, &for_exchange);
            shake_hands(shared_handshake, &for_handshake);
            assert(fault != NULL_POINTER || for_exchange.expected != LATKEX_OK);
            assert(fault != NULL_POINTER || for_handshake.expected != LATKEX_OK || target >= HANDSHAKE_ARGUMENTS);
        }
    }
    return NULL;
}

static void test_wrong_arguments_from_many_threads(void) {
    pthread_t threads[THREADS];
    int firsts[THREADS];
    OK(latkex_kem_new("X25519MLKEM768", &shared_kem));
    OK(latkex_handshake_new("mlkem768", &shared_handshake));
    for (int i = 0; i < THREADS; i++) {
        firsts[i] = i;
        assert(pthread_create(&threads[i], NULL, spoil_arguments, &firsts[i]) == 0);
    }
    for (int i = 0; i < THREADS; i++) {
        assert(pthread_join(threads[i], NULL) == 0);
    }
    latkex_kem_free(shared_kem), latkex_handshake_free(shared_handshake);
}

int main(void) {
    test_wrong_arguments_from_many_threads();
    test_look_up();
    char numbers[32];
    snprintf(numbers, sizeof numbers, "%d.%d.%d", LATKEX_VERSION_MAJOR, LATKEX_VERSION_MINOR, LATKEX_VERSION_PATCH);
    assert(strcmp(numbers, LATKEX_VERSION) == 0 && strcmp(latkex_version(), LATKEX_VERSION) == 0);
    printf("latkex %s: %zu schemes passed\n", latkex_version(), test_every_scheme());
    return 0;
}

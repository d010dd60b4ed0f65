/* Sealed messages, with good arguments and with each one spoiled in turn. */

#include "caller.h"

enum { ARGUMENTS = 10 };

#define CONTENTS(bytes) latkex_bytes_data(bytes), latkex_bytes_len(bytes)
/* No text is too short. */
#define TEXT(position, text)                    \
    POINTER(position, text), s->fault == TOO_SHORT ? strlen(text) \
                                                   : length(s, position, strlen(text), 0, LATKEX_MAX_TEXT_LEN)

static latkex_private_key *key;
static latkex_public_key *public_key;

static void seal_and_open(spoiler *s) {
    latkex_bytes *sealed = NULL, *text = NULL;
    latkex_seal_options options = {TEXT(0, "aad"), LATKEX_HKDF_SHA384, LATKEX_AES_256_GCM};
    STEP(latkex_public_key_seal(POINTER(1, public_key), TEXT(2, "text"), TEXT(3, "info"), &options, POINTER(4, &sealed)));

    buffer sent = {(uint8_t *)CONTENTS(sealed)};
    size_t overhead = sent.len - strlen("text");
    options = (latkex_seal_options){TEXT(5, "aad"), options.kdf, options.aead};
    STEP(latkex_private_key_open(POINTER(6, key), WITHIN(7, sent, overhead, overhead + LATKEX_MAX_TEXT_LEN),
                                 TEXT(8, "info"), &options, POINTER(9, &text)));
    assert(strcmp((const char *)latkex_bytes_data(text), "text") == 0 && latkex_bytes_len(text) == 4);

clean_up:
    latkex_bytes_free(sealed), latkex_bytes_free(text);
}

/* No options, options of zero and the default suite by name are all the same. Anything else is refused. */
static void test_options(void) {
    const latkex_seal_options same[] = {{0}, {NULL, 0, LATKEX_HKDF_SHA256, LATKEX_CHACHA20_POLY1305}};
    const latkex_seal_options others[] = {
        {.aad = (const uint8_t *)"a", .aad_len = 1}, {.kdf = LATKEX_HKDF_SHA512}, {.aead = LATKEX_AES_128_GCM}};
    latkex_bytes *sealed, *text;
    OK(latkex_public_key_seal(public_key, NULL, 0, NULL, 0, NULL, &sealed));
    for (size_t i = 0; i < sizeof same / sizeof *same; i++) {
        OK(latkex_private_key_open(key, CONTENTS(sealed), NULL, 0, &same[i], &text));
        assert(text && latkex_bytes_len(text) == 0);
        latkex_bytes_free(text);
    }
    for (size_t i = 0; i < sizeof others / sizeof *others; i++) {
        FAILS(latkex_private_key_open(key, CONTENTS(sealed), NULL, 0, &others[i], &text), LATKEX_REFUSED, "authentic");
        assert(text == NULL);
    }
    latkex_seal_options unknown = {.aead = 4};
    FAILS(latkex_private_key_open(key, CONTENTS(sealed), NULL, 0, &unknown, &text), LATKEX_UNSUPPORTED, "AEAD");
    latkex_bytes_free(sealed);
}

static void make_keys(const char *name) {
    latkex_kem *kem;
    OK(latkex_kem_new(name, &kem));
    OK(latkex_private_key_generate(kem, &key));
    OK(latkex_private_key_public(key, &public_key));
    latkex_kem_free(kem);
}

int main(void) {
    make_keys("ML-KEM-512");
    for (int target = 0; target < ARGUMENTS; target++) {
        for (int fault = NONE; fault < FAULTS; fault++) {
            spoiler one = {fault, target, LATKEX_OK};
            seal_and_open(&one);
            assert(fault != NULL_POINTER || one.expected != LATKEX_OK);
        }
    }
    test_options();
    latkex_private_key_free(key), latkex_public_key_free(public_key);

    latkex_bytes *sealed;
    make_keys("ees443ep1");
    FAILS(latkex_public_key_seal(public_key, NULL, 0, NULL, 0, NULL, &sealed), LATKEX_UNSUPPORTED, "X-Wing");
    latkex_private_key_free(key), latkex_public_key_free(public_key);
    puts("sealed messages passed");
    return 0;
}

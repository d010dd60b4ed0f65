/* wolfSSL's key exchanges, from bytes to bytes, for wolfssl.rs. Each is used in its fastest way: with randomness from
 * getrandom instead of its DRBG, and for X25519 with bare scalars instead of key objects. */

#include <stdlib.h>
#include <string.h>
#include <sys/random.h>

#include <wolfssl/options.h>

#include <wolfssl/wolfcrypt/curve25519.h>
#include <wolfssl/wolfcrypt/memory.h>
#include <wolfssl/wolfcrypt/wc_frodokem.h>
#include <wolfssl/wolfcrypt/wc_mlkem.h>

#define CACHE_LINE 64
#define MAX_RANDOM_LEN 128
#define X25519_LEN 32

typedef struct Scheme Scheme;

/* Each step returns 0 if it succeeds. Decapsulation wipes the key. */
struct Scheme {
    size_t key_len, public_len, ciphertext_len, shared_len;
    int (*generate)(const Scheme *, void *key, byte *public);
    int (*encapsulate)(const Scheme *, const byte *public, byte *ciphertext, byte *shared);
    int (*decapsulate)(const Scheme *, void *key, const byte *ciphertext, byte *shared);
    const char *name;
    int type, generation_random_len, encapsulation_random_len;
};

static int draw(byte *random, int len) {
    return getrandom(random, len, 0) != len;
}

/* The two families have the same functions, each with its own type of key. */
#define STEPS(Key)                                                                                            \
    static int generate_##Key(const Scheme *scheme, void *key, byte *public) {                                \
        byte random[MAX_RANDOM_LEN];                                                                          \
        return draw(random, scheme->generation_random_len)                                                    \
            || wc_##Key##_Init(key, scheme->type, NULL, INVALID_DEVID)                                        \
            || wc_##Key##_MakeKeyWithRandom(key, random, scheme->generation_random_len)                       \
            || wc_##Key##_EncodePublicKey(key, public, scheme->public_len);                                   \
    }                                                                                                         \
    static int encapsulate_##Key(const Scheme *scheme, const byte *public, byte *ciphertext, byte *shared) {  \
        byte random[MAX_RANDOM_LEN];                                                                          \
        _Alignas(CACHE_LINE) Key key;                                                                         \
        return draw(random, scheme->encapsulation_random_len)                                                 \
            || wc_##Key##_Init(&key, scheme->type, NULL, INVALID_DEVID)                                       \
            || wc_##Key##_DecodePublicKey(&key, public, scheme->public_len)                                   \
            || wc_##Key##_EncapsulateWithRandom(&key, ciphertext, shared, random,                             \
                                                scheme->encapsulation_random_len)                             \
            || wc_##Key##_Free(&key);                                                                         \
    }                                                                                                         \
    static int decapsulate_##Key(const Scheme *scheme, void *key, const byte *ciphertext, byte *shared) {     \
        return wc_##Key##_Decapsulate(key, shared, ciphertext, scheme->ciphertext_len) || wc_##Key##_Free(key); \
    }

STEPS(MlKemKey)
STEPS(FrodoKemKey)

static int generate_x25519(const Scheme *scheme, void *key, byte *public) {
    byte *scalar = key;
    if (draw(scalar, X25519_LEN)) return 1;
    /* wolfSSL takes only scalars that are clamped, as in section 5 of RFC 7748. */
    scalar[0] &= 248;
    scalar[31] = (scalar[31] & 127) | 64;
    return wc_curve25519_make_pub(X25519_LEN, public, X25519_LEN, scalar);
}

static int decapsulate_x25519(const Scheme *scheme, void *key, const byte *share, byte *shared) {
    int status = wc_curve25519_generic(X25519_LEN, shared, X25519_LEN, key, X25519_LEN, share);
    explicit_bzero(key, X25519_LEN);
    byte any_bits = 0;
    for (int i = 0; i < X25519_LEN; i++) any_bits |= shared[i];
    return status || !any_bits;
}

static int encapsulate_x25519(const Scheme *scheme, const byte *public, byte *share, byte *shared) {
    byte scalar[X25519_LEN];
    return generate_x25519(scheme, scalar, share) || decapsulate_x25519(scheme, scalar, public, shared);
}

#define FUNCTIONS(family) generate_##family, encapsulate_##family, decapsulate_##family
#define ML_KEM(set)                                                                                            \
    {sizeof(MlKemKey), WC_ML_KEM_##set##_PUBLIC_KEY_SIZE, WC_ML_KEM_##set##_CIPHER_TEXT_SIZE, WC_ML_KEM_SS_SZ, \
     FUNCTIONS(MlKemKey), "ML-KEM-" #set, WC_ML_KEM_##set, WC_ML_KEM_MAKEKEY_RAND_SZ, WC_ML_KEM_ENC_RAND_SZ}
#define FRODO_KEM(set, matrix)                                                                               \
    {sizeof(FrodoKemKey), WC_FRODOKEM_##set##_PUBLIC_KEY_SIZE, WC_FRODOKEM_##set##_CIPHER_TEXT_SIZE,         \
     WC_FRODOKEM_##set##_LENSEC, FUNCTIONS(FrodoKemKey), "FrodoKEM-" #set "-" #matrix,                       \
     WC_FRODOKEM_##set##_##matrix, WC_FRODOKEM_##set##_MAKEKEY_RAND_SZ, WC_FRODOKEM_##set##_ENC_RAND_SZ}
/* It has no salt, and its seed for the noise is only as long as its shared secret. */
#define EFRODO_KEM(set, matrix)                                                                              \
    {sizeof(FrodoKemKey), WC_FRODOKEM_##set##_PUBLIC_KEY_SIZE,                                               \
     FRODOKEM_CT_SZ(WC_FRODOKEM_##set##_N, WC_FRODOKEM_##set##_D, 0), WC_FRODOKEM_##set##_LENSEC,            \
     FUNCTIONS(FrodoKemKey), "eFrodoKEM-" #set "-" #matrix, WC_EFRODOKEM_##set##_##matrix,                   \
     2 * WC_FRODOKEM_##set##_LENSEC + FRODOKEM_SEEDA_SZ, WC_FRODOKEM_##set##_LENSEC}

static const Scheme SCHEMES[] = {
    {X25519_LEN, X25519_LEN, X25519_LEN, X25519_LEN, FUNCTIONS(x25519), "X25519"},
    ML_KEM(512),            ML_KEM(768),            ML_KEM(1024),
    FRODO_KEM(640, AES),    FRODO_KEM(976, AES),    FRODO_KEM(1344, AES),
    FRODO_KEM(640, SHAKE),  FRODO_KEM(976, SHAKE),  FRODO_KEM(1344, SHAKE),
    EFRODO_KEM(640, AES),   EFRODO_KEM(976, AES),   EFRODO_KEM(1344, AES),
    EFRODO_KEM(640, SHAKE), EFRODO_KEM(976, SHAKE), EFRODO_KEM(1344, SHAKE),
};

/* Its FrodoKEM-AES is a tenth faster in memory that starts on a cache line, which malloc's does only by luck. */
static void *allocate_lines(size_t len) {
    return aligned_alloc(CACHE_LINE, (len + CACHE_LINE - 1) / CACHE_LINE * CACHE_LINE);
}

const Scheme *scheme_named(const char *name) {
    wolfSSL_SetAllocators(allocate_lines, free, realloc);
    for (size_t i = 0; i < sizeof SCHEMES / sizeof *SCHEMES; i++) {
        if (strcmp(SCHEMES[i].name, name) == 0) return &SCHEMES[i];
    }
    return NULL;
}

/* Exchanges through the provider, by the calls that libssl makes. The argument is the module. See mod.rs. */

#include <openssl/evp.h>
#include <openssl/provider.h>

#include "../../../lab/src/sealed/peer.h"

enum { CALL, ALGORITHM, FIELDS };
enum { ROOM = 1 << 15 };

static const char *algorithm;

/* A client's key, or a server's empty one, which will hold the client's share. */
static EVP_PKEY *new_key(int (*initialise)(EVP_PKEY_CTX *), int (*make)(EVP_PKEY_CTX *, EVP_PKEY **)) {
    EVP_PKEY *key = NULL;
    EVP_PKEY_CTX *context = EVP_PKEY_CTX_new_from_name(NULL, algorithm, NULL);
    assert(context && initialise(context) == 1 && make(context, &key) == 1);
    EVP_PKEY_CTX_free(context);
    return key;
}

static void exchange(void) {
    static uint8_t ciphertext[ROOM], sent[ROOM], received[ROOM];
    size_t ciphertext_len = ROOM, sent_len = ROOM, received_len = ROOM;
    uint8_t *share;

    EVP_PKEY *secret = new_key(EVP_PKEY_keygen_init, EVP_PKEY_keygen);
    size_t share_len = EVP_PKEY_get1_encoded_public_key(secret, &share);

    EVP_PKEY *public = new_key(EVP_PKEY_paramgen_init, EVP_PKEY_paramgen);
    assert(EVP_PKEY_set1_encoded_public_key(public, share, share_len) == 1);
    EVP_PKEY_CTX *server = EVP_PKEY_CTX_new_from_pkey(NULL, public, NULL);
    assert(EVP_PKEY_encapsulate_init(server, NULL) == 1);
    assert(EVP_PKEY_encapsulate(server, ciphertext, &ciphertext_len, sent, &sent_len) == 1);

    EVP_PKEY_CTX *client = EVP_PKEY_CTX_new_from_pkey(NULL, secret, NULL);
    assert(EVP_PKEY_decapsulate_init(client, NULL) == 1);
    assert(EVP_PKEY_decapsulate(client, received, &received_len, ciphertext, ciphertext_len) == 1);
    assert(sent_len == received_len && memcmp(sent, received, sent_len) == 0);

    OPENSSL_free(share);
    EVP_PKEY_CTX_free(server);
    EVP_PKEY_CTX_free(client);
    EVP_PKEY_free(public);
    EVP_PKEY_free(secret);
}

static void start(char **fields) {
    assert(strcmp(fields[CALL], "exchange") == 0);
    algorithm = fields[ALGORITHM];
}

int main(int count, char **arguments) {
    assert(count == 2 && OSSL_PROVIDER_load(NULL, "default") && OSSL_PROVIDER_load(NULL, arguments[1]));
    return answer_requests(FIELDS, start, exchange);
}

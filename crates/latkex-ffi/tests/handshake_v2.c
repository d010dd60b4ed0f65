/* Version 2 of the circuit handshake, with good arguments and with each one spoiled in turn. */

#include "caller.h"

enum { ARGUMENTS = 22 };

#define MESSAGE(position, b) POINTER(position, (b).bytes), message_length(s, position, (b).len)
#define CARRIER(position, b, overhead) WITHIN(position, b, overhead, (overhead) + LATKEX_MAX_MESSAGE_LEN)

/* No message is too short. */
static size_t message_length(spoiler *s, int position, size_t good) {
    return s->fault == TOO_SHORT ? good : length(s, position, good, 0, LATKEX_MAX_MESSAGE_LEN);
}

static buffer filled(size_t len, int byte) {
    buffer made = allocate(len);
    memset(made.bytes, byte, len);
    return made;
}

static int holds(const latkex_bytes *bytes, buffer expected) {
    return latkex_bytes_len(bytes) == expected.len && !memcmp(latkex_bytes_data(bytes), expected.bytes, expected.len);
}

static void shake_hands(const latkex_handshake_v2 *handshake, spoiler *s) {
    latkex_handshake_info info;
    latkex_onion_key key;
    OK(latkex_handshake_v2_describe(handshake, &info));
    OK(latkex_onion_key_generate(&key));
    buffer id = filled(LATKEX_RELAY_ID_LEN, 7), onion_key = allocate(LATKEX_ONION_KEY_LEN);
    memcpy(onion_key.bytes, key.public_key, onion_key.len);
    buffer question = filled(7, 'q'), answer = filled(5, 'a');
    buffer request = allocate(info.request_len + question.len), reply = allocate(info.reply_len + answer.len);
    buffer relay_keys = allocate(244), client_keys = allocate(244);
    latkex_client_v2 *client = NULL;
    latkex_responder_v2 *responder = NULL;
    latkex_bytes *heard = NULL, *told = NULL;

    STEP(latkex_handshake_v2_start(POINTER(0, handshake), EXACT(1, id), EXACT(2, onion_key), MESSAGE(3, question),
                                   POINTER(4, &client), EXACT(5, request)));
    STEP(latkex_handshake_v2_open(POINTER(6, handshake), EXACT(7, id), POINTER(8, &key),
                                  length(s, 8, 1, 1, LATKEX_MAX_ONION_KEYS), CARRIER(9, request, info.request_len),
                                  POINTER(10, &responder), POINTER(11, &heard)));
    STEP(latkex_handshake_v2_respond(POINTER(12, &responder), MESSAGE(13, answer), EXACT(14, reply),
                                     KEYS(15, relay_keys)));
    STEP(latkex_handshake_v2_finish(POINTER(16, &client), CARRIER(17, reply, info.reply_len), POINTER(18, &told),
                                    KEYS(19, client_keys)));
    assert(!client && !responder);
    assert(holds(heard, question) && holds(told, answer));
    assert(!memcmp(relay_keys.bytes, client_keys.bytes, relay_keys.len));
    STEP(latkex_handshake_v2_describe(POINTER(20, handshake), POINTER(21, &info)));

clean_up:
    latkex_client_v2_free(client), latkex_responder_v2_free(responder);
    latkex_bytes_free(heard), latkex_bytes_free(told);
    free(id.bytes), free(onion_key.bytes), free(question.bytes), free(answer.bytes);
    free(request.bytes), free(reply.bytes), free(relay_keys.bytes), free(client_keys.bytes);
}

/* Empty messages need no pointer. A refusal gives no message, leaves the keys alone, and uses the client up. */
static void test_refusals(void) {
    latkex_handshake_v2 *handshake;
    latkex_onion_key key;
    latkex_client_v2 *client;
    latkex_responder_v2 *responder;
    latkex_bytes *message;
    uint8_t id[LATKEX_RELAY_ID_LEN] = {7}, request[116], reply[64], relay_keys[1], client_keys[1] = {42};
    FAILS(latkex_handshake_v2_new("ntor", &handshake), LATKEX_UNKNOWN_NAME, "ntor");
    FAILS(latkex_handshake_v2_new_by_tor_type(0x0104, &handshake), LATKEX_UNKNOWN_NAME, "0x0104");
    OK(latkex_handshake_v2_new("null", &handshake));
    OK(latkex_onion_key_generate(&key));
    OK(latkex_handshake_v2_start(handshake, id, sizeof id, key.public_key, sizeof key.public_key, NULL, 0, &client,
                                 request, sizeof request));

    request[sizeof request - 1] ^= 1;
    FAILS(latkex_handshake_v2_open(handshake, id, sizeof id, &key, 1, request, sizeof request, &responder, &message),
          LATKEX_REFUSED, "MAC");
    assert(!responder && !message);
    request[sizeof request - 1] ^= 1;
    OK(latkex_handshake_v2_open(handshake, id, sizeof id, &key, 1, request, sizeof request, &responder, &message));
    assert(message && latkex_bytes_len(message) == 0);
    latkex_bytes_free(message);

    OK(latkex_handshake_v2_respond(&responder, NULL, 0, reply, sizeof reply, relay_keys, 1));
    FAILS(latkex_handshake_v2_respond(&responder, NULL, 0, reply, sizeof reply, relay_keys, 1), LATKEX_NULL_POINTER,
          "only once");
    reply[0] ^= 1;
    FAILS(latkex_handshake_v2_finish(&client, reply, sizeof reply, &message, client_keys, 1), LATKEX_REFUSED,
          "authenticate");
    assert(!client && !message && client_keys[0] == 42);
    latkex_handshake_v2_free(handshake);
}

int main(void) {
    int passed = 0;
    for (uint16_t type = 0x0201; type <= 0x0204; type++, passed++) {
        latkex_handshake_v2 *handshake;
        OK(latkex_handshake_v2_new_by_tor_type(type, &handshake));
        for (int target = 0; target < ARGUMENTS; target++) {
            for (int fault = NONE; fault < FAULTS; fault++) {
                spoiler one = {fault, target, LATKEX_OK};
                shake_hands(handshake, &one);
                assert(fault != NULL_POINTER || one.expected != LATKEX_OK);
            }
        }
        latkex_handshake_v2_free(handshake);
    }
    test_refusals();
    printf("%d handshakes passed\n", passed);
    return 0;
}

/* SPDX-License-Identifier: MIT OR Apache-2.0 */

/**
 * \file hybrid_v2.c
 * \brief The second version of the handshake. Its messages carry the
 * extensions of ntor-v3, which Tor's own code writes and reads. Whichever
 * cipher they settle on gets 256-bit keys.
 **/

#include "feature/hybrid/hybrid_version.h"

#include "core/crypto/relay_crypto_cgo.h"
#include "core/or/circuitbuild.h"

#include "core/or/crypt_path_st.h"
#include "core/or/extend_info_st.h"

#define KEY_BITS 256

/** The caller frees the result, which <b>info</b> describes. */
static latkex_handshake_v2 *
look_up(uint16_t type, latkex_handshake_info *info)
{
  latkex_handshake_v2 *handshake = NULL;
  latkex_handshake_v2_new_by_tor_type(type, &handshake);
  const latkex_status status = latkex_handshake_v2_describe(handshake, info);
  tor_assert(status == LATKEX_OK);
  return handshake;
}

/** CGO has one state for each direction. */
static size_t
long_cgo_keys_len(void)
{
  return 2 * cgo_key_material_len(KEY_BITS);
}

/** For CGO_AES_BITS. The amount of key material tells our hops from Tor's. */
int
hybrid_cgo_key_bits(size_t key_material_len, int usual_bits)
{
  return key_material_len == long_cgo_keys_len() ? KEY_BITS : usual_bits;
}

/** Give the cipher that was negotiated its 256-bit form. */
static void
lengthen_keys(hybrid_outcome_t *outcome)
{
  if (outcome->params.crypto_alg == RELAY_CRYPTO_ALG_TOR1) {
    /* AES-256 and SHA3-256, as an onion service's client has them. A relay
     * takes this form too, because it must not swap the directions. */
    outcome->params.crypto_alg = RELAY_CRYPTO_ALG_TOR1_HSC;
    outcome->cipher_keys_len =
      relay_crypto_key_material_len(RELAY_CRYPTO_ALG_TOR1_HSC);
  } else {
    outcome->cipher_keys_len = long_cgo_keys_len();
  }
}

static int
start(uint16_t type, const extend_info_t *relay,
      onion_handshake_state_t *state, uint8_t *request, size_t request_room,
      const char **why)
{
  uint8_t *wishes = NULL;
  size_t wishes_len = 0;
  state->chosen_params = HYBRID_CLASSIC_PARAMS;
  if (client_circ_negotiation_message(relay, &wishes, &wishes_len,
                                      &state->chosen_params) < 0) {
    *why = "the extensions could not be written";
    return -1;
  }

  latkex_handshake_info info;
  latkex_handshake_v2 *handshake = look_up(type, &info);
  const size_t request_len = info.request_len + wishes_len;
  tor_assert(request_len <= request_room);
  const latkex_status status = latkex_handshake_v2_start(
      handshake, (const uint8_t *) relay->identity_digest, DIGEST_LEN,
      relay->curve25519_onion_key.public_key, CURVE25519_PUBKEY_LEN, wishes,
      wishes_len, &state->hybrid_v2, request, request_len);
  latkex_handshake_v2_free(handshake);
  tor_free(wishes);
  return hybrid_result(status, request_len, why);
}

static int
respond(uint16_t type, const hybrid_relay_t *relay, const uint8_t *request,
        size_t request_len, uint8_t *reply, size_t reply_room,
        hybrid_outcome_t *outcome, const char **why)
{
  latkex_responder_v2 *responder = NULL;
  latkex_bytes *wishes = NULL;
  latkex_handshake_info info;
  latkex_handshake_v2 *handshake = look_up(type, &info);
  latkex_status status = latkex_handshake_v2_open(
      handshake, relay->id, DIGEST_LEN, &relay->key, 1, request, request_len,
      &responder, &wishes);
  latkex_handshake_v2_free(handshake);
  if (status != LATKEX_OK)
    return hybrid_result(status, 0, why);

  uint8_t *answer = NULL;
  size_t answer_len = 0;
  int result = -1;
  outcome->params = HYBRID_CLASSIC_PARAMS;
  if (hybrid_negotiation.answer(latkex_bytes_data(wishes),
                                latkex_bytes_len(wishes),
                                relay->consensus_params, &outcome->params,
                                &answer, &answer_len) < 0) {
    *why = "the client's extensions are malformed, or cannot be granted";
  } else {
    const size_t reply_len = info.reply_len + answer_len;
    tor_assert(reply_len <= reply_room);
    lengthen_keys(outcome);
    status = latkex_handshake_v2_respond(
        &responder, answer, answer_len, reply, reply_len, outcome->stream,
        outcome->cipher_keys_len + DIGEST_LEN);
    result = hybrid_result(status, reply_len, why);
  }

  tor_free(answer);
  latkex_bytes_free(wishes);
  latkex_responder_v2_free(responder);
  return result;
}

static int
finish(onion_handshake_state_t *state, const uint8_t *reply, size_t reply_len,
       hybrid_outcome_t *outcome, const char **why)
{
  /* The client chose the cipher. A relay that lacks it sends no reply. */
  outcome->params = state->chosen_params;
  lengthen_keys(outcome);

  latkex_bytes *answer = NULL;
  const latkex_status status = latkex_handshake_v2_finish(
      &state->hybrid_v2, reply, reply_len, &answer, outcome->stream,
      outcome->cipher_keys_len + DIGEST_LEN);
  int result = hybrid_result(status, 0, why);
  if (result == 0 &&
      hybrid_negotiation.accept(latkex_bytes_data(answer),
                                latkex_bytes_len(answer),
                                &outcome->params) < 0) {
    *why = "the relay's extensions are malformed, or were not asked for";
    result = -1;
  }
  latkex_bytes_free(answer);
  return result;
}

const hybrid_version_t hybrid_v2 = { start, respond, finish };

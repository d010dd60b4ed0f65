/* SPDX-License-Identifier: MIT OR Apache-2.0 */

/**
 * \file hybrid_v1.c
 * \brief The paper's handshake. It negotiates nothing, so like an ntor hop,
 * its hop gets the classic cipher with AES-128, and no congestion control.
 **/

#include "feature/hybrid/hybrid_version.h"

#include "core/or/crypt_path_st.h"
#include "core/or/extend_info_st.h"

#define STREAM_LEN (CPATH_KEY_MATERIAL_LEN + DIGEST_LEN)

/** The caller frees the result, which <b>info</b> describes. */
static latkex_handshake *
look_up(uint16_t type, latkex_handshake_info *info)
{
  latkex_handshake *handshake = NULL;
  latkex_handshake_new_by_tor_type(type, &handshake);
  const latkex_status status = latkex_handshake_describe(handshake, info);
  tor_assert(status == LATKEX_OK);
  return handshake;
}

static void
settle(hybrid_outcome_t *outcome)
{
  outcome->params = HYBRID_CLASSIC_PARAMS;
  outcome->cipher_keys_len = CPATH_KEY_MATERIAL_LEN;
}

static int
start(uint16_t type, const extend_info_t *relay,
      onion_handshake_state_t *state, uint8_t *request, size_t request_room,
      const char **why)
{
  latkex_handshake_info info;
  latkex_handshake *handshake = look_up(type, &info);
  tor_assert(info.request_len <= request_room);
  const latkex_status status = latkex_handshake_start(
      handshake, (const uint8_t *) relay->identity_digest, DIGEST_LEN,
      relay->curve25519_onion_key.public_key, CURVE25519_PUBKEY_LEN,
      &state->hybrid, request, info.request_len);
  latkex_handshake_free(handshake);
  return hybrid_result(status, info.request_len, why);
}

static int
respond(uint16_t type, const hybrid_relay_t *relay, const uint8_t *request,
        size_t request_len, uint8_t *reply, size_t reply_room,
        hybrid_outcome_t *outcome, const char **why)
{
  latkex_handshake_info info;
  latkex_handshake *handshake = look_up(type, &info);
  tor_assert(info.reply_len <= reply_room);
  settle(outcome);
  const latkex_status status = latkex_handshake_respond(
      handshake, relay->id, DIGEST_LEN, &relay->key, 1, request, request_len,
      reply, info.reply_len, outcome->stream, STREAM_LEN);
  latkex_handshake_free(handshake);
  return hybrid_result(status, info.reply_len, why);
}

static int
finish(onion_handshake_state_t *state, const uint8_t *reply, size_t reply_len,
       hybrid_outcome_t *outcome, const char **why)
{
  settle(outcome);
  const latkex_status status = latkex_handshake_finish(
      &state->hybrid, reply, reply_len, outcome->stream, STREAM_LEN);
  return hybrid_result(status, 0, why);
}

const hybrid_version_t hybrid_v1 = { start, respond, finish };

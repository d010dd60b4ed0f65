/* SPDX-License-Identifier: MIT OR Apache-2.0 */

/**
 * \file hybrid.h
 * \brief Hybrid post-quantum circuit handshakes, from latkex.
 *
 * Most of these functions take the place of one call in Tor. They get that
 * call's arguments last, return what it returns, and pass to it whatever is
 * neither hybrid nor too large for a cell.
 **/

#ifndef TOR_HYBRID_H
#define TOR_HYBRID_H

#include "core/or/or.h"

struct circuit_params_t;
struct create_cell_t;
struct created_cell_t;
struct extend_cell_t;
struct extended_cell_t;
struct relay_msg_t;
struct server_onion_keys_t;

/** The handshake types: null, ees443ep1, newhope2016 and mlkem768. */
#define HYBRID_FIRST_TYPE 0x0101
#define HYBRID_LAST_TYPE 0x0104

/** The version of the Relay protocol that promises all four, with large cells
 * and fragments. It is the highest possible, and Tor has not assigned it. */
#define HYBRID_PROTOVER 63
#define HYBRID_PROTOVER_TEXT "63"

/** The longest handshake messages that CREATE2 and CREATED2 can hold. */
#define HYBRID_FIXED_CREATE_LEN (CELL_PAYLOAD_SIZE - 4)
#define HYBRID_FIXED_CREATED_LEN (CELL_PAYLOAD_SIZE - 2)

/** How many circuits may hold a part of a message at one time. */
#define HYBRID_MAX_PARTIALS 4096

static inline bool
hybrid_is_type(int type)
{
  return type >= HYBRID_FIRST_TYPE && type <= HYBRID_LAST_TYPE;
}

/* hybrid_policy.c */
int hybrid_validate_options(or_options_t *options, char **msg);
uint16_t hybrid_configured_type(void);
uint16_t hybrid_type_for_next_hop(const origin_circuit_t *circ);
void hybrid_summarize_protocols(
    void (*summarize)(protover_summary_flags_t *, const char *),
    protover_summary_flags_t *flags, const char *protocols);
bool hybrid_may_use_node(const node_t *node);
bool hybrid_refuses_next_hop(origin_circuit_t *circ);
void hybrid_explain_missing_path(origin_circuit_t *circ);
bool hybrid_stream_is_hopeless(const entry_connection_t *conn);

/* hybrid_handshake.c */
int hybrid_start(const origin_circuit_t *circ, struct create_cell_t *create,
                 int type, const extend_info_t *relay,
                 onion_handshake_state_t *state, uint8_t *request,
                 size_t request_room);
int hybrid_respond(int type, const uint8_t *request, size_t request_len,
                   const struct server_onion_keys_t *onion_keys,
                   const struct circuit_params_t *consensus_params,
                   uint8_t *reply, size_t reply_room, uint8_t *keys,
                   size_t *keys_len, uint8_t *nonce,
                   struct circuit_params_t *params);
int hybrid_finish(const origin_circuit_t *circ, int type,
                  onion_handshake_state_t *state, const uint8_t *reply,
                  size_t reply_len, uint8_t *keys, size_t *keys_len,
                  uint8_t *nonce, struct circuit_params_t *params,
                  const char **why);
bool hybrid_release_state(onion_handshake_state_t *state);

/* hybrid_cells.c */
bool hybrid_take_large_cell(const var_cell_t *large, or_connection_t *conn);
int hybrid_parse_create(struct create_cell_t *create, const cell_t *cell);
int hybrid_parse_created(struct created_cell_t *created, const cell_t *cell);
int hybrid_format_create(bool relayed, cell_t *cell,
                         const struct create_cell_t *create);
int hybrid_format_created(cell_t *cell, const struct created_cell_t *created);
int hybrid_send_create(const struct create_cell_t *create, circuit_t *circ,
                       channel_t *chan, cell_t *cell,
                       cell_direction_t direction, streamid_t stream);
int hybrid_send_created(const struct created_cell_t *created, circuit_t *circ,
                        channel_t *chan, cell_t *cell,
                        cell_direction_t direction, streamid_t stream);

/* hybrid_fragments.c */
typedef int hybrid_deliver_fn(const struct relay_msg_t *msg, circuit_t *circ,
                              edge_connection_t *conn, crypt_path_t *hop);
int hybrid_receive(hybrid_deliver_fn *deliver, const struct relay_msg_t *msg,
                   circuit_t *circ, edge_connection_t *conn,
                   crypt_path_t *hop);
void hybrid_forget_fragments(circuit_t *circ);
int hybrid_parse_extend(const circuit_t *circ, struct extend_cell_t *extend,
                        uint8_t command, const uint8_t *body, size_t len);
int hybrid_parse_extended(const circuit_t *circ,
                          struct extended_cell_t *extended, uint8_t command,
                          const uint8_t *body, size_t len);
int hybrid_format_extend(uint8_t *command, uint16_t *len, uint8_t *body,
                         struct extend_cell_t *extend);
int hybrid_format_extended(uint8_t *command, uint16_t *len, uint8_t *body,
                           struct extended_cell_t *extended);
int hybrid_send_extend(const struct extend_cell_t *extend, streamid_t stream,
                       circuit_t *circ, uint8_t command, const char *body,
                       size_t len, crypt_path_t *hop);
int hybrid_send_extended(const struct extended_cell_t *extended,
                         streamid_t stream, circuit_t *circ, uint8_t command,
                         const char *body, size_t len, crypt_path_t *hop);

#endif /* !defined(TOR_HYBRID_H) */

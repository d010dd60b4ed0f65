/* SPDX-License-Identifier: MIT OR Apache-2.0 */

/**
 * \file hybrid_cells.c
 * \brief CREATE2V and CREATED2V: variable-length cells with the bodies of
 * CREATE2 and CREATED2, after Tor's proposal 249.
 **/

#define CHANNEL_OBJECT_PRIVATE

#include "feature/hybrid/hybrid.h"

#include "app/config/config.h"
#include "core/mainloop/connection.h"
#include "core/or/channel.h"
#include "core/or/channeltls.h"
#include "core/or/circuitlist.h"
#include "core/or/connection_or.h"
#include "core/or/onion.h"
#include "core/or/relay.h"
#include "feature/nodelist/nodelist.h"

#include "core/or/cell_st.h"
#include "core/or/circuit_st.h"
#include "core/or/or_connection_st.h"
#include "core/or/var_cell_st.h"

/* The proposal assigns no numbers. */
#define CELL_CREATE2V 240
#define CELL_CREATED2V 241

/** Large cells bypass the circuit queues and their limits. This bounds what a
 * peer that never reads can make us hold: some 4000 handshakes. */
#define MAX_UNSENT_BYTES (8 << 20)

/** The large cell being received. Tor's handlers take fixed cells, so they
 * get a stand-in and make all their usual checks on it. The parsers below know
 * it by its address, and read the real cell. Main thread only. */
static cell_t stand_in;
static const var_cell_t *real_cell;

/** If <b>large</b> is ours and <b>conn</b> is open, handle it and return true.
 * During the link handshake, Tor treats it as any unknown cell. */
bool
hybrid_take_large_cell(const var_cell_t *large, or_connection_t *conn)
{
  if (large->command != CELL_CREATE2V && large->command != CELL_CREATED2V)
    return false;
  if (!conn->chan || TO_CONN(conn)->marked_for_close ||
      TO_CONN(conn)->state != OR_CONN_STATE_OPEN)
    return false;

  stand_in = (cell_t) {
    .circ_id = large->circ_id,
    .command = large->command == CELL_CREATE2V ? CELL_CREATE2 : CELL_CREATED2,
  };
  memcpy(stand_in.payload, large->payload,
         MIN(large->payload_len, sizeof(stand_in.payload)));

  real_cell = large;
  channel_process_cell(TLS_CHAN_TO_BASE(conn->chan), &stand_in);
  real_cell = NULL;
  return true;
}

/** Find the message that follows the 16-bit length at <b>offset</b> in
 * <b>cell</b>. Return NULL if it is cut short or too long. */
static const uint8_t *
find_message(const cell_t *cell, size_t offset, uint16_t *len)
{
  const bool is_large = cell == &stand_in;
  const uint8_t *body = is_large ? real_cell->payload : cell->payload;
  const size_t body_len =
    is_large ? real_cell->payload_len : sizeof(cell->payload);

  *len = ntohs(get_uint16(cell->payload + offset));
  if (*len > MAX_CREATE_LEN || offset + 2 + *len > body_len)
    return NULL;
  return body + offset + 2;
}

/** For create_cell_parse(). */
int
hybrid_parse_create(create_cell_t *create, const cell_t *cell)
{
  if (cell->command != CELL_CREATE2)
    return create_cell_parse(create, cell);

  uint16_t len;
  const uint16_t type = ntohs(get_uint16(cell->payload));
  const uint8_t *request = find_message(cell, 2, &len);
  if (!request)
    return -1;
  if (!hybrid_is_type(type))
    return create_cell_parse(create, cell);

  create_cell_init(create, CELL_CREATE2, type, len, request);
  return 0;
}

/** For created_cell_parse(). */
int
hybrid_parse_created(created_cell_t *created, const cell_t *cell)
{
  if (cell != &stand_in)
    return created_cell_parse(created, cell);

  const uint8_t *reply = find_message(cell, 0, &created->handshake_len);
  if (!reply)
    return -1;
  created->cell_type = CELL_CREATED2;
  memcpy(created->reply, reply, created->handshake_len);
  return 0;
}

/** For create_cell_format() and create_cell_format_relayed(). A large message
 * is left to hybrid_send_create(). */
int
hybrid_format_create(bool relayed, cell_t *cell, const create_cell_t *create)
{
  if (create->handshake_len > HYBRID_FIXED_CREATE_LEN)
    return 0;
  /* Only the relaying form takes types that Tor doesn't know. */
  if (relayed || hybrid_is_type(create->handshake_type))
    return create_cell_format_relayed(cell, create);
  return create_cell_format(cell, create);
}

/** For created_cell_format(). A large message is left to
 * hybrid_send_created(). */
int
hybrid_format_created(cell_t *cell, const created_cell_t *created)
{
  if (created->handshake_len > HYBRID_FIXED_CREATED_LEN)
    return 0;
  return created_cell_format(cell, created);
}

/** Make a cell with <b>message</b> and its length at <b>offset</b>. */
static var_cell_t *
new_large_cell(uint8_t command, circid_t circ_id, size_t offset,
               const uint8_t *message, uint16_t len)
{
  var_cell_t *large = var_cell_new(offset + 2 + len);
  large->command = command;
  large->circ_id = circ_id;
  set_uint16(large->payload + offset, htons(len));
  memcpy(large->payload + offset + 2, message, len);
  return large;
}

/** Write and free <b>large</b>. It can overtake nothing, because it is its
 * circuit's first cell in this direction. */
static int
send_large_cell(const circuit_t *circ, channel_t *chan, var_cell_t *large)
{
  or_connection_t *conn =
    CHANNEL_IS_OPEN(chan) ? BASE_CHAN_TO_TLS(chan)->conn : NULL;
  int result = -1;

  if (circ->marked_for_close) {
    result = 0;
  } else if (!conn) {
    log_info(LD_OR, "The channel closed before a large cell was sent.");
  } else if (connection_get_outbuf_len(TO_CONN(conn)) > MAX_UNSENT_BYTES) {
    log_fn(LOG_PROTOCOL_WARN, LD_OR,
           "A peer is not reading its large cells. Closing the circuit.");
  } else {
    chan->write_var_cell(chan, large);
    channel_timestamp_xmit(chan);
    result = 1;
  }
  var_cell_free(large);
  return result;
}

/** Send <b>create</b> in CREATE2V, if the peer is known to take that. Tor
 * ignores an unknown cell, but Arti closes the whole channel, so a client that
 * could have us send one anywhere could cut other people's circuits. */
static int
send_large_create(const create_cell_t *create, const circuit_t *circ,
                  channel_t *chan, circid_t circ_id)
{
  if (!hybrid_takes_large_cells(node_get_by_id(chan->identity_digest))) {
    log_fn(LOG_PROTOCOL_WARN, LD_PROTOCOL,
           "A large handshake is for a relay that does not advertise hybrid "
           "handshakes. Closing the circuit.");
    return -1;
  }
  var_cell_t *large = new_large_cell(CELL_CREATE2V, circ_id, 2,
                                     create->onionskin, create->handshake_len);
  set_uint16(large->payload, htons(create->handshake_type));
  return send_large_cell(circ, chan, large);
}

/** For append_cell_to_circuit_queue(), when <b>cell</b> is <b>create</b>. */
int
hybrid_send_create(const create_cell_t *create, circuit_t *circ,
                   channel_t *chan, cell_t *cell, cell_direction_t direction,
                   streamid_t stream)
{
  if (create->handshake_len <= HYBRID_FIXED_CREATE_LEN)
    return append_cell_to_circuit_queue(circ, chan, cell, direction, stream);

  const int result = send_large_create(create, circ, chan, cell->circ_id);
  /* Tor's own first cell cannot fail, so its callers drop the channel without
   * giving back the circuit's number on it. */
  if (result < 0)
    circuit_set_n_circid_chan(circ, 0, NULL);
  return result;
}

/** For append_cell_to_circuit_queue(), when <b>cell</b> is <b>created</b>.
 * Only a large request has a large reply, so the peer takes large cells. */
int
hybrid_send_created(const created_cell_t *created, circuit_t *circ,
                    channel_t *chan, cell_t *cell, cell_direction_t direction,
                    streamid_t stream)
{
  if (created->handshake_len <= HYBRID_FIXED_CREATED_LEN)
    return append_cell_to_circuit_queue(circ, chan, cell, direction, stream);

  var_cell_t *large = new_large_cell(CELL_CREATED2V, cell->circ_id, 0,
                                     created->reply, created->handshake_len);
  return send_large_cell(circ, chan, large);
}

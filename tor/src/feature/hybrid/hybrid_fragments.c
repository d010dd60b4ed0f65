/* SPDX-License-Identifier: MIT OR Apache-2.0 */

/**
 * \file hybrid_fragments.c
 * \brief EXTEND2 and EXTENDED2 messages that span several relay cells, after
 * Tor's proposal 249.
 *
 * The first fragment is the start of the message, and so announces its whole
 * length. Each later one opens with a prefix that no real message has. All but
 * the last fill their cells, and nothing may come between them.
 **/

#include "feature/hybrid/hybrid.h"

#include "app/config/config.h"
#include "core/or/circuitlist.h"
#include "core/or/circuituse.h"
#include "core/or/onion.h"
#include "core/or/relay.h"
#include "core/or/relay_msg.h"
#include "ext/tor_queue.h"

#include "core/or/cell_st.h"
#include "core/or/circuit_st.h"
#include "core/or/crypt_path_st.h"
#include "core/or/or_circuit_st.h"
#include "core/or/origin_circuit_st.h"
#include "core/or/relay_msg_st.h"

/** The fragments that have reached one circuit so far. */
typedef struct hybrid_partial_t {
  TOR_TAILQ_ENTRY(hybrid_partial_t) by_age;
  circuit_t *circ;
  /** At the origin, the hop that sends them. */
  const crypt_path_t *hop;
  bool began_in_relay_early;
  size_t received;
  size_t len;
  uint8_t body[FLEXIBLE_ARRAY_MEMBER];
} hybrid_partial_t;

static TOR_TAILQ_HEAD(partials_t, hybrid_partial_t) partials =
  TOR_TAILQ_HEAD_INITIALIZER(partials);
static int partial_count;

/** A continuation looks like a message with an empty handshake. This is the
 * prefix of EXTEND2; that of EXTENDED2 is its last two bytes. */
static const uint8_t PREFIX[] = { 0x00, 0xff, 0xff, 0x00, 0x00 };

static size_t
prefix_len(uint8_t command)
{
  return command == RELAY_COMMAND_EXTEND2 ? sizeof(PREFIX) : 2;
}

static const uint8_t *
prefix(uint8_t command)
{
  return PREFIX + sizeof(PREFIX) - prefix_len(command);
}

/* Receiving */

/** Whether <b>msg</b> is of the kind that may reach this end in fragments. */
static bool
is_handshake(const relay_msg_t *msg, const circuit_t *circ)
{
  const uint8_t command =
    CIRCUIT_IS_ORIGIN(circ) ? RELAY_COMMAND_EXTENDED2 : RELAY_COMMAND_EXTEND2;
  return msg->command == command && msg->stream_id == 0;
}

static bool
is_continuation(const relay_msg_t *msg)
{
  const size_t len = prefix_len(msg->command);
  return msg->length >= len &&
    fast_memeq(msg->body, prefix(msg->command), len);
}

static bool
fills_its_cell(const relay_msg_t *msg, const circuit_t *circ,
               const crypt_path_t *hop)
{
  return msg->length == circuit_max_relay_payload(circ, hop, msg->command);
}

/** The length of all that precedes the handshake in <b>msg</b>, ending in the
 * handshake's length; or 0 if it is not all there. */
static size_t
header_len(const relay_msg_t *msg)
{
  size_t len = 0;
  if (msg->command == RELAY_COMMAND_EXTEND2 && msg->length > 0) {
    /* A count, that many specifiers (kind, size, value), and the type. */
    len = 1;
    for (int specifier = 0; specifier < msg->body[0]; ++specifier) {
      if (len + 2 > msg->length)
        return 0;
      len += 2 + msg->body[len + 1];
    }
    len += 2;
  }
  len += 2;
  return len <= msg->length ? len : 0;
}

/** Free any fragments that <b>circ</b> holds. */
void
hybrid_forget_fragments(circuit_t *circ)
{
  if (!circ || !circ->hybrid_partial)
    return;
  TOR_TAILQ_REMOVE(&partials, circ->hybrid_partial, by_age);
  --partial_count;
  tor_free(circ->hybrid_partial);
}

/** Fragments travel back to back, so the oldest partial message has stalled.
 * Refusing the newest instead would let a few such block everyone. */
static void
evict_oldest(void)
{
  circuit_t *circ = TOR_TAILQ_FIRST(&partials)->circ;
  log_fn(LOG_PROTOCOL_WARN, LD_PROTOCOL,
         "Too many unfinished handshakes. Closing the oldest one's circuit.");
  hybrid_forget_fragments(circ);
  if (!circ->marked_for_close)
    circuit_mark_for_close(circ, END_CIRC_REASON_RESOURCELIMIT);
}

/** Whether the origin has asked <b>hop</b> to extend <b>circ</b>. */
static bool
awaits_reply_from(const circuit_t *circ, const crypt_path_t *hop)
{
  const crypt_path_t *next = hop ? hop->next : NULL;
  return next && next != CONST_TO_ORIGIN_CIRCUIT(circ)->cpath &&
    next->state == CPATH_STATE_AWAITING_KEYS;
}

/** If <b>msg</b> announces more than it holds, keep it. Return what is wrong
 * with it, or NULL. */
static const char *
take_first(const relay_msg_t *msg, circuit_t *circ, const crypt_path_t *hop)
{
  if (!is_handshake(msg, circ))
    return NULL;
  if (is_continuation(msg))
    return "has nothing to continue";

  const size_t header = header_len(msg);
  if (!header)
    return NULL; /* Tor's parser refuses it. */
  const size_t announced = ntohs(get_uint16(msg->body + header - 2));
  if (header + announced <= msg->length)
    return NULL;
  if (announced > MAX_CREATE_LEN)
    return "announces too long a handshake";
  if (!fills_its_cell(msg, circ, hop))
    return "is cut short";
  if (CIRCUIT_IS_ORIGIN(circ) && !awaits_reply_from(circ, hop))
    return "answers no request";
  /* Cells that we only pass on could come between the fragments unseen. */
  if (!CIRCUIT_IS_ORIGIN(circ) &&
      (circ->n_chan || circ->n_hop || TO_OR_CIRCUIT(circ)->rend_splice))
    return "would extend a circuit that goes on already";

  if (partial_count == HYBRID_MAX_PARTIALS)
    evict_oldest();
  hybrid_partial_t *partial =
    tor_malloc(offsetof(hybrid_partial_t, body) + header + announced);
  partial->circ = circ;
  partial->hop = hop;
  partial->began_in_relay_early = msg->is_relay_early;
  partial->received = msg->length;
  partial->len = header + announced;
  memcpy(partial->body, msg->body, msg->length);
  TOR_TAILQ_INSERT_TAIL(&partials, partial, by_age);
  ++partial_count;
  circ->hybrid_partial = partial;
  return NULL;
}

/** Add <b>msg</b> to <b>partial</b>. Return what is wrong with it, or NULL. */
static const char *
take_next(const relay_msg_t *msg, hybrid_partial_t *partial,
          const crypt_path_t *hop)
{
  if (hop != partial->hop || !is_handshake(msg, partial->circ) ||
      !is_continuation(msg))
    return "is followed by another message";

  const size_t skipped = prefix_len(msg->command);
  const size_t piece = msg->length - skipped;
  const size_t missing = partial->len - partial->received;
  if (piece > missing)
    return "holds more than was announced";
  if (piece < missing && !fills_its_cell(msg, partial->circ, hop))
    return "is cut short";

  memcpy(partial->body + partial->received, msg->body + skipped, piece);
  partial->received += piece;
  return NULL;
}

/** For connection_edge_process_relay_cell(), which is <b>deliver</b>.
 *
 * Tor relies on no message being longer than a cell. So of a long one it gets
 * only the last fragment, and the parsers below then read the whole. */
int
hybrid_receive(hybrid_deliver_fn *deliver, const relay_msg_t *msg,
               circuit_t *circ, edge_connection_t *conn, crypt_path_t *hop)
{
  const char *fault = circ->hybrid_partial
    ? take_next(msg, circ->hybrid_partial, hop)
    : take_first(msg, circ, hop);
  if (fault) {
    log_fn(LOG_PROTOCOL_WARN, LD_PROTOCOL,
           "A handshake fragment %s. Closing the circuit.", fault);
    hybrid_forget_fragments(circ);
    return -END_CIRC_REASON_TORPROTOCOL;
  }

  const hybrid_partial_t *partial = circ->hybrid_partial;
  if (!partial)
    return deliver(msg, circ, conn, hop);
  if (partial->received < partial->len) {
    if (CIRCUIT_IS_ORIGIN(circ))
      circuit_read_valid_data(TO_ORIGIN_CIRCUIT(circ), msg->length);
    return 0;
  }

  relay_msg_t last = *msg;
  last.is_relay_early = partial->began_in_relay_early;
  const int result = deliver(&last, circ, conn, hop);
  hybrid_forget_fragments(circ);
  return result;
}

/** For extend_cell_parse(). */
int
hybrid_parse_extend(const circuit_t *circ, extend_cell_t *extend,
                    uint8_t command, const uint8_t *body, size_t len)
{
  const hybrid_partial_t *whole = circ->hybrid_partial;
  if (!whole)
    return extend_cell_parse(extend, command, body, len);
  return extend_cell_parse(extend, command, whole->body, whole->len);
}

/** For extended_cell_parse(). */
int
hybrid_parse_extended(const circuit_t *circ, extended_cell_t *extended,
                      uint8_t command, const uint8_t *body, size_t len)
{
  const hybrid_partial_t *whole = circ->hybrid_partial;
  if (!whole)
    return extended_cell_parse(extended, command, body, len);

  created_cell_t *created = &extended->created_cell;
  extended->cell_type = RELAY_COMMAND_EXTENDED2;
  created->cell_type = CELL_CREATED2;
  created->handshake_len = whole->len - 2;
  memcpy(created->reply, whole->body + 2, created->handshake_len);
  return 0;
}

/* Sending. Tor formats a message as if its handshake were empty, and we put
 * the handshake in as we send it. */

static bool
is_long_reply(const created_cell_t *created)
{
  return 2 + created->handshake_len > RELAY_PAYLOAD_SIZE_MAX;
}

/** For extend_cell_format(). */
int
hybrid_format_extend(uint8_t *command, uint16_t *len, uint8_t *body,
                     extend_cell_t *extend)
{
  create_cell_t *create = &extend->create_cell;
  const uint16_t handshake_len = create->handshake_len;
  if (hybrid_is_type(create->handshake_type))
    create->handshake_len = 0;
  const int result = extend_cell_format(command, len, body, extend);
  create->handshake_len = handshake_len;
  return result;
}

/** For extended_cell_format(). */
int
hybrid_format_extended(uint8_t *command, uint16_t *len, uint8_t *body,
                       extended_cell_t *extended)
{
  created_cell_t *created = &extended->created_cell;
  const uint16_t handshake_len = created->handshake_len;
  if (is_long_reply(created))
    created->handshake_len = 0;
  const int result = extended_cell_format(command, len, body, extended);
  created->handshake_len = handshake_len;
  return result;
}

/** Send <b>msg</b> in a plain RELAY cell. Tor's usual way would spend one of
 * the circuit's few RELAY_EARLY cells, and might add padding in between. */
static int
send_continuation(const relay_msg_t *msg, circuit_t *circ, crypt_path_t *hop)
{
  const bool outward = CIRCUIT_IS_ORIGIN(circ);
  const relay_cell_fmt_t format = circuit_get_relay_format(circ, hop);
  cell_t cell;

  if (relay_msg_encode_cell(format, msg, &cell) < 0)
    return -1;
  cell.command = CELL_RELAY;
  cell.circ_id = outward ? circ->n_circ_id : TO_OR_CIRCUIT(circ)->p_circ_id;
  if (outward)
    circuit_sent_valid_data(TO_ORIGIN_CIRCUIT(circ), msg->length);
  return circuit_package_relay_cell(
      &cell, circ, outward ? CELL_DIRECTION_OUT : CELL_DIRECTION_IN, hop, 0,
      __FILE__, __LINE__);
}

/** Send <b>header</b>, whose last two bytes are to be the handshake's length,
 * and <b>handshake</b>. On failure, close <b>circ</b> and return -1. */
static int
send_fragments(circuit_t *circ, crypt_path_t *hop, uint8_t command,
               const char *header, size_t header_size,
               const uint8_t *handshake, size_t handshake_len)
{
  const size_t room = circuit_max_relay_payload(circ, hop, command);
  uint8_t body[RELAY_PAYLOAD_SIZE_MAX];

  size_t sent = MIN(handshake_len, room - header_size);
  memcpy(body, header, header_size);
  set_uint16(body + header_size - 2, htons(handshake_len));
  memcpy(body + header_size, handshake, sent);
  if (relay_send_command_from_edge(0, circ, command, (const char *) body,
                                   header_size + sent, hop) < 0)
    return -1;

  const size_t skipped = prefix_len(command);
  memcpy(body, prefix(command), skipped);
  while (sent < handshake_len) {
    const size_t piece = MIN(handshake_len - sent, room - skipped);
    const relay_msg_t msg = {
      .command = command, .body = body, .length = skipped + piece,
    };
    memcpy(body + skipped, handshake + sent, piece);
    if (send_continuation(&msg, circ, hop) < 0) {
      if (!circ->marked_for_close)
        circuit_mark_for_close(circ, END_CIRC_REASON_RESOURCELIMIT);
      return -1;
    }
    sent += piece;
  }
  return 0;
}

/** For relay_send_command_from_edge(), after hybrid_format_extend(). */
int
hybrid_send_extend(const extend_cell_t *extend, streamid_t stream,
                   circuit_t *circ, uint8_t command, const char *body,
                   size_t len, crypt_path_t *hop)
{
  const create_cell_t *create = &extend->create_cell;
  if (!hybrid_is_type(create->handshake_type))
    return relay_send_command_from_edge(stream, circ, command, body, len, hop);
  return send_fragments(circ, hop, command, body, len, create->onionskin,
                        create->handshake_len);
}

/** For relay_send_command_from_edge(), after hybrid_format_extended(). */
int
hybrid_send_extended(const extended_cell_t *extended, streamid_t stream,
                     circuit_t *circ, uint8_t command, const char *body,
                     size_t len, crypt_path_t *hop)
{
  const created_cell_t *created = &extended->created_cell;
  if (!is_long_reply(created))
    return relay_send_command_from_edge(stream, circ, command, body, len, hop);
  return send_fragments(circ, hop, command, body, len, created->reply,
                        created->handshake_len);
}

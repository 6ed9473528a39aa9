#include "net/receiver.h"

#include "base/limits.h"
#include "base/units.h"
#include "net/restart-detector.h"

/* How long the player that is followed must be silent for another to take its place. */
#define FOLLOW_TIMEOUT PLUG_SECOND

/* The restart detector looks at every player, so it is not run more often than this. */
#define DETECTOR_INTERVAL (5 * PLUG_MILLISECOND)

/* When every place is taken, a player that has been silent this long leaves early. */
#define CROWDED_TIMEOUT (250 * PLUG_MILLISECOND)

/* How many of those that have left are known again if they come back. */
#define MAX_DEPARTED 4096

struct _PlugReceiver {
  PlugReceiverSettings settings;
  GHmac *key;
  guint64 n_packets;
  guint64 n_bytes;
  guint64 n_overflowed;
  PlugNetStats stats; /* of datagrams that no known player accounts for */
  PlugRefusals refusals;
  gsize drawn;

  GPtrArray *players;
  GPtrArray *departed;                       /* in the order of leaving */
  PlugPlayer *by_id[PLUG_FIRST_ASSIGNED_ID]; /* present or departed */
  guint next_id;
  PlugRestartDetector restart_detector;
  guint64 deadline;

  GQueue out;
  PlugPlayer *followed;
  guint64 followed_until;
};

static void place_decided (PlugPlayer *player, const PlugIncoming *incoming, gpointer user_data);

PlugReceiver *
plug_receiver_new (const PlugReceiverSettings *settings, GError **error)
{
  g_autoptr (PlugReceiver) receiver = g_new0 (PlugReceiver, 1);

  receiver->settings = *settings;
  receiver->key = plug_datagram_key_new (settings->key);
  receiver->players = g_ptr_array_new_with_free_func ((GDestroyNotify) plug_player_free);
  receiver->departed = g_ptr_array_new_with_free_func ((GDestroyNotify) plug_player_free);
  receiver->next_id = PLUG_FIRST_ASSIGNED_ID;
  receiver->restart_detector = (PlugRestartDetector){ .players = receiver->players,
    .departed = receiver->departed,
    .budget.drawn = &receiver->drawn,
    .decided = place_decided,
    .user_data = receiver };
  receiver->deadline = PLUG_NO_TIME;

  if (!plug_protocol_check_key (settings->protocol, receiver->key, error))
    return NULL;
  return g_steal_pointer (&receiver);
}

void
plug_receiver_free (PlugReceiver *receiver)
{
  plug_restart_detector_clear (&receiver->restart_detector);
  g_ptr_array_unref (receiver->players);
  g_ptr_array_unref (receiver->departed);
  g_queue_clear_full (&receiver->out, (GDestroyNotify) plug_net_item_free);
  g_clear_pointer (&receiver->key, g_hmac_unref);
  g_free (receiver);
}

static gboolean
is_from_known_origin (const PlugReceiver *receiver, const PlugIncoming *incoming)
{
  const PlugPlayer *player = receiver->by_id[incoming->identity.player_id];

  return player != NULL && player->motion != NULL &&
      plug_origin_equal (&player->motion->origin, &incoming->origin);
}

/* One in 65,536 datagrams of another protocol passes Plug's checksum, so the others come first. The
 * exception is a protocol with no magic number, unless its sender is known or
 * its numbers leave no doubt. */
static gboolean
recognise (const PlugReceiver *receiver, PlugIncoming *incoming)
{
  const PlugReceiverSettings *settings = &receiver->settings;
  PlugOrigin *origin = &incoming->origin;
  PlugDatagram envelope;

  if (receiver->key == NULL)
    origin->protocol = plug_protocol_recognise (settings->protocol, &settings->options,
        incoming->data, incoming->size, &incoming->identity);

  gboolean is_foreign = origin->protocol != NULL;
  gboolean is_sure = is_foreign &&
      (origin->protocol->is_unmistakable == NULL || is_from_known_origin (receiver, incoming) ||
          origin->protocol->is_unmistakable (incoming->data, incoming->size));

  if (is_sure || plug_protocol_is_foreign (settings->protocol) ||
      !plug_datagram_parse (incoming->data, incoming->size, receiver->key, &envelope))
    return is_foreign;

  incoming->envelope = envelope;
  incoming->identity = (PlugIdentity){ .player_id = envelope.player_id };
  origin->protocol = &plug_own_protocol;
  origin->run = envelope.run;
  return TRUE;
}

static void
refuse (PlugReceiver *receiver, PlugRefusalReason reason, const PlugIncoming *incoming)
{
  receiver->stats.rejected++;
  plug_refusals_add (&receiver->refusals, reason, &incoming->origin.address);
}

static PlugRefusalReason
explain_unrecognised (const PlugReceiver *receiver, const PlugIncoming *incoming)
{
  if (receiver->key != NULL)
    return PLUG_REFUSED_UNSIGNED;
  return plug_datagram_looks_signed (incoming->data, incoming->size) ? PLUG_REFUSED_NEEDS_KEY
                                                                     : PLUG_REFUSED_UNKNOWN;
}

static gboolean
is_allowed_host (const PlugReceiverSettings *settings, const PlugAddress *from)
{
  gboolean is_listed = settings->n_hosts == 0;

  for (guint i = 0; i < settings->n_hosts; i++)
    is_listed |= plug_address_has_same_host (&settings->hosts[i], from);
  return is_listed;
}

static gboolean
is_wanted (const PlugReceiver *receiver, guint id)
{
  const PlugReceiverSettings *settings = &receiver->settings;
  gboolean listed = settings->n_players == 0;

  for (guint i = 0; i < settings->n_players; i++)
    listed |= settings->players[i] == id;
  return listed && id != settings->ignored_player;
}

static gboolean
has_own_device (const PlugIdentity *identity)
{
  return identity->device_size > 0 && !identity->device_is_shared;
}

static gboolean
is_same_sender (const PlugPlayer *player, const PlugIncoming *incoming)
{
  const PlugIdentity *identity = &incoming->identity;
  const PlugPlayerStream *stream = incoming->envelope.is_voice ? player->voice : player->motion;

  return player->id >= PLUG_FIRST_ASSIGNED_ID && player->claimed_id == identity->player_id &&
      stream != NULL && plug_player_has_device (player, identity) &&
      (has_own_device (identity) || plug_origin_equal (&stream->origin, &incoming->origin));
}

static PlugPlayer *
find_sender (const GPtrArray *players, const PlugIncoming *incoming)
{
  for (guint i = players->len; i-- > 0;) {
    if (is_same_sender (players->pdata[i], incoming))
      return players->pdata[i];
  }
  return NULL;
}

/* For a sender that find_player() does not know: whether its device id proves that it is new, and
 * not a known one that restarted. */
static gboolean
has_new_device (const PlugReceiver *receiver, const PlugIdentity *identity)
{
  GEqualFunc has_device = (GEqualFunc) plug_player_has_device;

  return has_own_device (identity) ||
      (identity->device_is_shared &&
          !g_ptr_array_find_with_equal_func (receiver->players, identity, has_device, NULL) &&
          !g_ptr_array_find_with_equal_func (receiver->departed, identity, has_device, NULL));
}

/* The player that @incoming is surely from, who may have left, or NULL. */
static PlugPlayer *
find_player (const PlugReceiver *receiver, const PlugIncoming *incoming)
{
  PlugPlayer *holder = receiver->by_id[incoming->identity.player_id];
  const PlugPlayerStream *stream = NULL;

  if (holder != NULL)
    stream = incoming->envelope.is_voice ? holder->voice : holder->motion;
  if (stream != NULL && plug_origin_equal (&stream->origin, &incoming->origin))
    return holder;

  PlugPlayer *assigned = find_sender (receiver->players, incoming);

  if (assigned == NULL)
    assigned = find_sender (receiver->departed, incoming);
  return assigned != NULL || stream != NULL ? assigned : holder;
}

static void
lower_deadline (PlugReceiver *receiver, guint64 time)
{
  receiver->deadline = MIN (receiver->deadline, time);
}

static gboolean
may_follow (const PlugReceiver *receiver, const PlugNetItem *item)
{
  if (item->kind != PLUG_NET_DATA || item->is_late)
    return FALSE;
  if (receiver->followed == NULL)
    return TRUE;

  const PlugPlayerStream *stream = receiver->followed->motion;
  guint64 timeout = plug_timeline_get_timeout (&stream->timeline);

  return item->packet.time > stream->last_arrival + MAX (timeout, FOLLOW_TIMEOUT);
}

/* Lets through the items of the followed player, and joins one player's time to the next's. */
static gboolean
follow (PlugReceiver *receiver, PlugPlayer *player, PlugNetItem *item)
{
  guint64 position = receiver->followed_until;

  if (player != receiver->followed) {
    if (!may_follow (receiver, item) || item->packet.time < position)
      return FALSE;
    if (receiver->followed != NULL && item->packet.time > position)
      g_queue_push_tail (&receiver->out,
          plug_net_item_new_like (&receiver->followed->motion->timeline.last, PLUG_NET_GAP,
              position, item->packet.time));
    item->packet.follows_loss = receiver->followed != NULL;
    receiver->followed = player;
  }
  if (item->kind != PLUG_NET_FILLER)
    receiver->followed_until = plug_span_end (item->packet.time, item->packet.duration);
  return TRUE;
}

static void
collect_items (PlugReceiver *receiver, PlugPlayer *player)
{
  PlugNetItem *item;

  while ((item = g_queue_pop_head (&player->out)) != NULL) {
    if (!receiver->settings.follow_one || follow (receiver, player, item))
      g_queue_push_tail (&receiver->out, item);
    else
      plug_net_item_free (item);
  }
}

static guint64
get_leaving_time (const PlugReceiver *receiver, const PlugPlayer *player)
{
  const PlugReceiverSettings *settings = &receiver->settings;

  if (settings->timeout == 0 || settings->n_players > 0 || player == receiver->followed)
    return PLUG_NO_TIME;
  return plug_player_get_last_activity (player) + settings->latency + settings->timeout;
}

static void
forget_oldest (PlugReceiver *receiver)
{
  PlugPlayer *player = receiver->departed->pdata[0];

  plug_player_add_stats (player, &receiver->stats);
  if (player->id < PLUG_FIRST_ASSIGNED_ID)
    receiver->by_id[player->id] = NULL;
  g_ptr_array_remove_index (receiver->departed, 0);
}

/* The players that left last keep their headers and clocks, so that they resume at once. */
static void
remove_player (PlugReceiver *receiver, guint index)
{
  PlugPlayer *player = g_ptr_array_steal_index (receiver->players, index);
  GPtrArray *departed = receiver->departed;

  plug_player_leave (player);
  collect_items (receiver, player);
  if (!receiver->settings.follow_one)
    g_queue_push_tail (&receiver->out, plug_net_item_new (PLUG_NET_END, player->id));
  if (plug_player_draws_on_pool (player))
    plug_player_shrink (player);
  if (departed->len >= PLUG_MAX_SENDERS)
    plug_player_shrink (departed->pdata[departed->len - PLUG_MAX_SENDERS]);
  g_ptr_array_add (departed, player);
}

/* Whether @player can be removed to make room. A silent one can. When recording, a player that has
 * only just joined can too, once: that loses nothing, as it can come back, and it gets the receiver
 * through a burst of short-lived senders.
 */
static gboolean
can_give_way (const PlugReceiver *receiver, const PlugPlayer *player, guint64 now)
{
  guint64 last_activity = plug_player_get_last_activity (player);

  if (get_leaving_time (receiver, player) == PLUG_NO_TIME)
    return FALSE;
  return now >= last_activity + CROWDED_TIMEOUT ||
      (!receiver->settings.drop_late && !player->has_returned &&
          last_activity < player->first_arrival + CROWDED_TIMEOUT &&
          receiver->departed->len < MAX_DEPARTED);
}

/* FALSE if every place is taken by a player that is still sending. */
static gboolean
make_room (PlugReceiver *receiver, guint64 now)
{
  guint64 least_activity = PLUG_NO_TIME;
  guint chosen = 0;

  if (receiver->players->len < PLUG_MAX_SENDERS)
    return TRUE;
  for (guint i = 0; i < receiver->players->len; i++) {
    const PlugPlayer *player = receiver->players->pdata[i];
    guint64 activity = plug_player_get_last_activity (player);

    if (activity < least_activity && can_give_way (receiver, player, now)) {
      least_activity = activity;
      chosen = i;
    }
  }
  if (least_activity != PLUG_NO_TIME)
    remove_player (receiver, chosen);
  return least_activity != PLUG_NO_TIME;
}

static PlugPlayer *
new_player (PlugReceiver *receiver, guint id, const PlugIncoming *incoming)
{
  PlugPlayer *player = plug_player_new (id, &receiver->settings, &receiver->drawn);

  player->first_arrival = incoming->arrival;
  if (incoming->identity.device_size > 0)
    player->device = g_bytes_new (incoming->identity.device, incoming->identity.device_size);
  if (id < PLUG_FIRST_ASSIGNED_ID) {
    receiver->by_id[id] = player;
  } else {
    player->claimed_id = incoming->identity.player_id;
    receiver->next_id++;
  }
  return player;
}

/* Admits @player, who had left, or a new player if that is NULL. Returns NULL if it cannot. */
static PlugPlayer *
admit (PlugReceiver *receiver, PlugPlayer *player, const PlugIncoming *incoming)
{
  guint id = incoming->identity.player_id;
  guint index;

  if (id == 0 || receiver->by_id[id] != NULL)
    id = receiver->next_id;
  if (player == NULL && !is_wanted (receiver, id))
    return NULL;
  if (!make_room (receiver, incoming->arrival)) {
    refuse (receiver, PLUG_REFUSED_FULL, incoming);
    return NULL;
  }
  if (player == NULL) {
    player = new_player (receiver, id, incoming);
  } else if (g_ptr_array_find (receiver->departed, player, &index)) {
    g_ptr_array_steal_index (receiver->departed, index);
    player->has_left = FALSE;
    player->has_returned = TRUE;
  }
  g_ptr_array_add (receiver->players, player);
  return player;
}

/* @player is NULL for a new one. */
static void
give_to_player (PlugReceiver *receiver, PlugPlayer *player, const PlugIncoming *incoming)
{
  if (player == NULL || player->has_left)
    player = admit (receiver, player, incoming);
  if (player == NULL)
    return;
  plug_player_add (player, incoming);
  lower_deadline (receiver, plug_player_get_deadline (player));
  lower_deadline (receiver, get_leaving_time (receiver, player));
}

static void
place_decided (PlugPlayer *player, const PlugIncoming *incoming, gpointer user_data)
{
  PlugReceiver *receiver = user_data;
  const PlugReceiverSettings *settings = &receiver->settings;
  /* A recording of everyone keeps a second sender with one id too, under an assigned id. */
  gboolean keeps_all = !settings->drop_late && !settings->follow_one && settings->n_players == 0;

  if (player == NULL)
    player = find_player (receiver, incoming);
  if (player == NULL && receiver->by_id[incoming->identity.player_id] != NULL && !keeps_all)
    refuse (receiver, PLUG_REFUSED_ID, incoming);
  else
    give_to_player (receiver, player, incoming);
}

void
plug_receiver_advance (PlugReceiver *receiver, guint64 now)
{
  if (now < receiver->deadline)
    return;

  while (receiver->departed->len > MAX_DEPARTED)
    forget_oldest (receiver);
  receiver->deadline = plug_restart_detector_decide (&receiver->restart_detector, now);
  for (guint i = 0; i < receiver->players->len;) {
    PlugPlayer *player = receiver->players->pdata[i];

    plug_player_advance (player, now);
    collect_items (receiver, player);
    if (get_leaving_time (receiver, player) <= now) {
      remove_player (receiver, i);
      continue;
    }
    lower_deadline (receiver, plug_player_get_deadline (player));
    lower_deadline (receiver, get_leaving_time (receiver, player));
    i++;
  }
}

guint64
plug_receiver_get_deadline (const PlugReceiver *receiver)
{
  return receiver->deadline;
}

void
plug_receiver_add (PlugReceiver *receiver, const guint8 *data, gsize size, const PlugAddress *from,
    guint64 arrival)
{
  PlugIncoming incoming = { data, size, arrival, .origin.address = *from,
    .n_overflowed = receiver->n_overflowed };
  const PlugIdentity *identity = &incoming.identity;

  plug_receiver_advance (receiver, arrival);
  receiver->n_packets++;
  receiver->n_bytes += size;
  if (!is_allowed_host (&receiver->settings, from)) {
    refuse (receiver, PLUG_REFUSED_HOST, &incoming);
    return;
  }
  if (!recognise (receiver, &incoming)) {
    refuse (receiver, explain_unrecognised (receiver, &incoming), &incoming);
    return;
  }
  if ((identity->player_id != 0 && !is_wanted (receiver, identity->player_id)) ||
      (incoming.envelope.is_voice && receiver->settings.follow_one))
    return;

  PlugPlayer *player = find_player (receiver, &incoming);
  gboolean is_new_sender = identity->player_id != 0 ? receiver->by_id[identity->player_id] == NULL
                                                    : has_new_device (receiver, identity);

  if (player != NULL || is_new_sender)
    give_to_player (receiver, player, &incoming);
  else if (!plug_restart_detector_add (&receiver->restart_detector, &incoming))
    refuse (receiver, PLUG_REFUSED_FULL, &incoming);
  if (!plug_restart_detector_is_empty (&receiver->restart_detector))
    lower_deadline (receiver, arrival + DETECTOR_INTERVAL);
}

void
plug_receiver_finish (PlugReceiver *receiver)
{
  plug_restart_detector_decide (&receiver->restart_detector, PLUG_NO_TIME);
  for (guint i = 0; i < receiver->players->len; i++) {
    plug_player_finish (receiver->players->pdata[i]);
    collect_items (receiver, receiver->players->pdata[i]);
  }
}

PlugNetItem *
plug_receiver_pop (PlugReceiver *receiver)
{
  return g_queue_pop_head (&receiver->out);
}

void
plug_receiver_set_overflowed (PlugReceiver *receiver, guint64 n_packets)
{
  receiver->n_overflowed = MAX (receiver->n_overflowed, n_packets);
}

guint64
plug_receiver_get_overflowed (const PlugReceiver *receiver)
{
  return receiver->n_overflowed;
}

const PlugRefusals *
plug_receiver_get_refusals (const PlugReceiver *receiver)
{
  return &receiver->refusals;
}

PlugNetStats
plug_receiver_get_stats (const PlugReceiver *receiver)
{
  PlugNetStats stats = receiver->stats;

  for (guint i = 0; i < receiver->departed->len; i++)
    plug_player_add_stats (receiver->departed->pdata[i], &stats);
  stats.jitter = 0;
  for (guint i = 0; i < receiver->players->len; i++)
    plug_player_add_stats (receiver->players->pdata[i], &stats);
  stats.packets = receiver->n_packets;
  stats.bytes = receiver->n_bytes;
  stats.overflowed = receiver->n_overflowed;
  return stats;
}

gboolean
plug_receiver_get_sender (const PlugReceiver *receiver, guint index, PlugSenderInfo *info)
{
  if (index >= receiver->players->len)
    return FALSE;

  const PlugPlayer *player = receiver->players->pdata[index];
  const PlugPlayerStream *stream = player->motion != NULL ? player->motion : player->voice;
  const PlugSetup *setup = stream->timeline.last.packet.setup;

  *info = (PlugSenderInfo){ .player_id = player->id,
    .name = setup != NULL && setup->header != NULL ? setup->header->name : "",
    .protocol = stream->origin.protocol,
    .address = stream->origin.address,
    .unstored = &player->unstored };
  plug_player_add_stats (player, &info->stats);
  return TRUE;
}

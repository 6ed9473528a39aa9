#include "net/receiver.h"

#include "base/error.h"
#include "base/limits.h"
#include "base/units.h"
#include "net/newcomers.h"

/* How long the player that is followed must be silent for another to take its place. */
#define FOLLOW_PATIENCE PLUG_SECOND

/* Verdicts on newcomers look at every player, so they are not taken more often than this. */
#define VERDICT_INTERVAL (5 * PLUG_MILLISECOND)

struct _PlugReceiver {
  PlugReceiverSettings settings;
  GHmac *key;
  guint64 n_packets;
  guint64 n_bytes;
  PlugNetStats stats; /* of datagrams that no present player accounts for */
  gsize drawn;

  GPtrArray *players;
  PlugPlayer *by_id[PLUG_FIRST_ASSIGNED_ID];
  guint next_id;
  gboolean has_overflowed;
  PlugNewcomers newcomers;
  guint64 deadline;

  GQueue out;
  PlugPlayer *followed;
  guint64 followed_until;
};

static void place_newcomer (PlugPlayer *player, const PlugIncoming *incoming, gpointer user_data);

PlugReceiver *
plug_receiver_new (const PlugReceiverSettings *settings, GError **error)
{
  g_autoptr (PlugReceiver) receiver = g_new0 (PlugReceiver, 1);
  const PlugProtocol *other = plug_protocol_get (settings->protocol);

  receiver->settings = *settings;
  receiver->key = plug_datagram_key_new (settings->key);
  receiver->players = g_ptr_array_new_with_free_func ((GDestroyNotify) plug_player_free);
  receiver->next_id = PLUG_FIRST_ASSIGNED_ID;
  receiver->newcomers = (PlugNewcomers){ .players = receiver->players,
    .budget.drawn = &receiver->drawn,
    .decided = place_newcomer,
    .user_data = receiver };
  receiver->deadline = PLUG_NEVER;

  if (other != NULL && receiver->key != NULL) {
    plug_set_error (error, PLUG_ERROR_UNSUPPORTED,
        "the %s protocol cannot be signed: a key needs protocol=plug", other->name);
    return NULL;
  }
  return g_steal_pointer (&receiver);
}

void
plug_receiver_free (PlugReceiver *receiver)
{
  plug_newcomers_clear (&receiver->newcomers);
  g_ptr_array_unref (receiver->players);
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
 * exception is the avatar packet, which has no mark to tell it by, unless its sender is known. */
static gboolean
recognise (const PlugReceiver *receiver, PlugIncoming *incoming)
{
  const PlugReceiverSettings *settings = &receiver->settings;
  PlugOrigin *origin = &incoming->origin;
  PlugDatagram envelope;

  if (receiver->key == NULL)
    origin->protocol = plug_protocol_recognise (settings->protocol, &settings->options,
        incoming->data, incoming->size, &incoming->identity);

  gboolean is_other = origin->protocol != PLUG_PROTOCOL_AUTO;
  gboolean is_sure = is_other &&
      (origin->protocol != PLUG_PROTOCOL_AVATAR || is_from_known_origin (receiver, incoming));

  if (is_sure || plug_protocol_get (settings->protocol) != NULL ||
      !plug_datagram_parse (incoming->data, incoming->size, receiver->key, &envelope))
    return is_other;

  incoming->envelope = envelope;
  incoming->identity = (PlugIdentity){ .player_id = envelope.player_id };
  origin->protocol = PLUG_PROTOCOL_PLUG;
  origin->run = envelope.run;
  return TRUE;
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
is_same_sender (const PlugPlayer *player, const PlugIncoming *incoming)
{
  const PlugIdentity *identity = &incoming->identity;

  if (player->id < PLUG_FIRST_ASSIGNED_ID)
    return FALSE;
  if (player->device == NULL || identity->device_size == 0)
    return plug_origin_equal (&player->motion->origin, &incoming->origin);
  return g_bytes_get_size (player->device) == identity->device_size &&
      memcmp (g_bytes_get_data (player->device, NULL), identity->device, identity->device_size) ==
      0;
}

/* The player that @incoming is surely from, or NULL. */
static PlugPlayer *
find_player (const PlugReceiver *receiver, const PlugIncoming *incoming)
{
  if (incoming->identity.player_id == 0) {
    for (guint i = 0; i < receiver->players->len; i++) {
      if (is_same_sender (receiver->players->pdata[i], incoming))
        return receiver->players->pdata[i];
    }
    return NULL;
  }

  PlugPlayer *player = receiver->by_id[incoming->identity.player_id];

  if (player == NULL)
    return NULL;

  const PlugPlayerStream *stream = incoming->envelope.is_voice ? player->voice : player->motion;

  return stream == NULL || plug_origin_equal (&stream->origin, &incoming->origin) ? player : NULL;
}

static PlugPlayer *
add_player (PlugReceiver *receiver, const PlugIdentity *identity)
{
  guint id = identity->player_id != 0 ? identity->player_id : receiver->next_id;

  if (!is_wanted (receiver, id))
    return NULL;
  if (receiver->players->len >= PLUG_MAX_SENDERS) {
    receiver->stats.rejected++;
    receiver->has_overflowed = TRUE;
    return NULL;
  }

  PlugPlayer *player = plug_player_new (id, &receiver->settings, &receiver->drawn);

  if (identity->device_size > 0)
    player->device = g_bytes_new (identity->device, identity->device_size);
  if (id < PLUG_FIRST_ASSIGNED_ID)
    receiver->by_id[id] = player;
  else
    receiver->next_id++;
  g_ptr_array_add (receiver->players, player);
  return player;
}

static void
place_newcomer (PlugPlayer *player, const PlugIncoming *incoming, gpointer user_data)
{
  PlugReceiver *receiver = user_data;
  guint id = incoming->identity.player_id;

  if (player == NULL)
    player = find_player (receiver, incoming);
  if (player == NULL && id != 0 && receiver->by_id[id] != NULL) {
    receiver->stats.rejected++;
    return;
  }
  if (player == NULL)
    player = add_player (receiver, &incoming->identity);
  if (player != NULL)
    plug_player_add (player, incoming);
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
  guint64 patience = plug_timeline_get_patience (&stream->timeline);

  return item->time > stream->last_arrival + MAX (patience, FOLLOW_PATIENCE);
}

/* Lets through the items of the followed player, and joins one player's time to the next's. */
static gboolean
follow (PlugReceiver *receiver, PlugPlayer *player, PlugNetItem *item)
{
  guint64 position = receiver->followed_until;

  if (player != receiver->followed) {
    if (!may_follow (receiver, item) || item->time < position)
      return FALSE;
    if (receiver->followed != NULL && item->time > position)
      g_queue_push_tail (&receiver->out,
          plug_net_item_new_like (
              &receiver->followed->motion->timeline.last, PLUG_NET_GAP, position, item->time));
    item->follows_gap = receiver->followed != NULL;
    receiver->followed = player;
  }
  if (item->kind != PLUG_NET_FILLER)
    receiver->followed_until =
        item->time + (item->duration != PLUG_NO_DURATION ? item->duration : 0);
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
    return PLUG_NEVER;
  return plug_player_get_last_activity (player) + settings->latency + settings->timeout;
}

static void
remove_player (PlugReceiver *receiver, guint index)
{
  PlugPlayer *player = receiver->players->pdata[index];

  plug_player_add_stats (player, &receiver->stats);
  receiver->stats.jitter = 0;
  if (!receiver->settings.follow_one)
    g_queue_push_tail (&receiver->out, plug_net_item_new (PLUG_NET_END, player->id));
  if (player->id < PLUG_FIRST_ASSIGNED_ID)
    receiver->by_id[player->id] = NULL;
  g_ptr_array_remove_index (receiver->players, index);
}

void
plug_receiver_advance (PlugReceiver *receiver, guint64 now)
{
  if (now < receiver->deadline)
    return;

  receiver->deadline = plug_newcomers_decide (&receiver->newcomers, now);
  for (guint i = 0; i < receiver->players->len;) {
    PlugPlayer *player = receiver->players->pdata[i];

    plug_player_advance (player, now);
    if (get_leaving_time (receiver, player) <= now)
      plug_player_finish (player);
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
  PlugIncoming incoming = { data, size, arrival, .origin.address = *from };
  const PlugIdentity *identity = &incoming.identity;

  plug_receiver_advance (receiver, arrival);
  receiver->n_packets++;
  receiver->n_bytes += size;
  if (!recognise (receiver, &incoming)) {
    receiver->stats.rejected++;
    return;
  }
  if ((identity->player_id != 0 && !is_wanted (receiver, identity->player_id)) ||
      (incoming.envelope.is_voice && receiver->settings.follow_one))
    return;

  PlugPlayer *player = find_player (receiver, &incoming);
  gboolean is_stranger = identity->player_id != 0 ? receiver->by_id[identity->player_id] == NULL
                                                  : identity->device_size > 0;

  if (player == NULL && is_stranger)
    player = add_player (receiver, identity);
  else if (player == NULL && !plug_newcomers_add (&receiver->newcomers, &incoming))
    receiver->stats.rejected++;

  if (player != NULL) {
    plug_player_add (player, &incoming);
    lower_deadline (receiver, plug_player_get_deadline (player));
    lower_deadline (receiver, get_leaving_time (receiver, player));
  }
  if (!plug_newcomers_is_empty (&receiver->newcomers))
    lower_deadline (receiver, arrival + VERDICT_INTERVAL);
}

void
plug_receiver_finish (PlugReceiver *receiver)
{
  plug_newcomers_decide (&receiver->newcomers, PLUG_NEVER);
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

gboolean
plug_receiver_has_overflowed (const PlugReceiver *receiver)
{
  return receiver->has_overflowed;
}

PlugNetStats
plug_receiver_get_stats (const PlugReceiver *receiver)
{
  PlugNetStats stats = receiver->stats;

  for (guint i = 0; i < receiver->players->len; i++)
    plug_player_add_stats (receiver->players->pdata[i], &stats);
  stats.packets = receiver->n_packets;
  stats.bytes = receiver->n_bytes;
  return stats;
}

gboolean
plug_receiver_get_sender (const PlugReceiver *receiver, guint index, PlugSenderInfo *info)
{
  if (index >= receiver->players->len)
    return FALSE;

  const PlugPlayer *player = receiver->players->pdata[index];
  const PlugPlayerStream *stream = player->motion != NULL ? player->motion : player->voice;
  const PlugNetSetup *setup = stream->timeline.last.setup;

  *info = (PlugSenderInfo){ .player_id = player->id,
    .name = setup != NULL && setup->header != NULL ? setup->header->name : "",
    .protocol = stream->origin.protocol,
    .address = stream->origin.address };
  plug_player_add_stats (player, &info->stats);
  return TRUE;
}

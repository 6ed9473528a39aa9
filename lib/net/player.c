#include "net/player.h"

#include "base/units.h"

/* When late frames are kept, a silence becomes a gap only when it ends or is this old, so that
 * delayed frames can still fill it. The longest chunks are delayed this much on their way to a
 * file. */
#define GAP_DELAY (10 * PLUG_SECOND)

/* Voice and motion whose clocks differ by more than this do not share one. */
#define MAX_VOICE_SHIFT PLUG_SECOND

gboolean
plug_origin_equal (const PlugOrigin *a, const PlugOrigin *b)
{
  return a->protocol == b->protocol && a->run == b->run && a->address.port == b->address.port &&
      plug_address_has_same_host (&a->address, &b->address);
}

PlugPlayer *
plug_player_new (guint id, const PlugReceiverSettings *settings, gsize *drawn)
{
  PlugPlayer *player = g_new (PlugPlayer, 1);

  *player =
      (PlugPlayer){ .id = id, .settings = settings, .drawn = drawn, .motion_time = PLUG_NO_TIME };
  player->options = settings->options;
  player->options.unstored = &player->unstored;
  return player;
}

gboolean
plug_player_has_device (const PlugPlayer *player, const PlugIdentity *identity)
{
  if (player->device == NULL)
    return identity->device_size == 0;
  return g_bytes_get_size (player->device) == identity->device_size &&
      memcmp (g_bytes_get_data (player->device, NULL), identity->device, identity->device_size) ==
      0;
}

static void
open_stream (PlugPlayer *player, PlugPlayerStream *stream, const PlugOrigin *origin)
{
  const PlugReceiverSettings *settings = player->settings;

  stream->origin = *origin;
  stream->playout = (PlugPlayout){ .latency = settings->latency,
    .drop_late = settings->drop_late,
    .budget = &stream->budget,
    .stats = &stream->stats };
  plug_playout_init (&stream->playout);
  if (plug_protocol_is_foreign (origin->protocol))
    stream->foreign = plug_foreign_depacketizer_new (
        origin->protocol, &player->options, player->id, &stream->playout);
  else
    stream->depacketizer = plug_depacketizer_new (player->id, &stream->playout);
}

static void
close_stream (PlugPlayerStream *stream)
{
  g_clear_pointer (&stream->depacketizer, plug_depacketizer_free);
  g_clear_pointer (&stream->foreign, plug_foreign_depacketizer_free);
  plug_playout_clear (&stream->playout);
}

static void
reset_timeline (PlugPlayer *player, PlugPlayerStream *stream)
{
  plug_timeline_clear (&stream->timeline);
  stream->timeline = (PlugTimeline){ .out = &player->out,
    .gap_delay = player->settings->drop_late ? 0 : GAP_DELAY };
}

static PlugPlayerStream *
stream_new (PlugPlayer *player, const PlugOrigin *origin)
{
  PlugPlayerStream *stream = g_new0 (PlugPlayerStream, 1);

  stream->budget.drawn = player->drawn;
  reset_timeline (player, stream);
  open_stream (player, stream, origin);
  return stream;
}

static void
stream_free (PlugPlayerStream *stream)
{
  close_stream (stream);
  plug_timeline_clear (&stream->timeline);
  g_free (stream);
}

void
plug_player_free (PlugPlayer *player)
{
  g_clear_pointer (&player->motion, stream_free);
  g_clear_pointer (&player->voice, stream_free);
  g_queue_clear_full (&player->out, (GDestroyNotify) plug_net_item_free);
  plug_tally_clear (&player->unstored);
  g_bytes_unref (player->device);
  g_free (player);
}

/* Each stream has its own clock, so that the one with more delay in its sender is not always late.
 * Voice is then moved to where the clock of the motion would have put it. */
static void
align_voice (PlugPlayer *player, PlugNetItem *item, gint64 sent)
{
  if (player->motion_time != PLUG_NO_TIME &&
      ABS ((gint64) (item->packet.time - player->motion_time)) < 2 * PLUG_SECOND) {
    gint64 expected = player->motion_sent + (gint64) (item->packet.time - player->motion_time);
    gint64 shift = plug_datagram_time_between (expected, sent);

    player->voice_shift = ABS (shift) <= MAX_VOICE_SHIFT ? shift : 0;
  }
  item->packet.time = (guint64) MAX ((gint64) item->packet.time + player->voice_shift, 0);
}

static void
release_items (PlugPlayer *player, PlugPlayerStream *stream, guint64 now)
{
  PlugNetItem *item;
  gint64 sent;

  if (stream->foreign != NULL && !stream->is_contested)
    plug_foreign_depacketizer_advance (stream->foreign, now);
  while ((item = plug_playout_pop (&stream->playout, now, &sent)) != NULL) {
    item->player_id = player->id;
    item->is_voice = stream == player->voice;
    if (stream->foreign != NULL) {
      plug_foreign_depacketizer_note_origin (stream->foreign, &item->packet, sent);
    } else if (item->is_voice) {
      align_voice (player, item, sent);
    } else {
      player->motion_sent = sent;
      player->motion_time = item->packet.time;
    }
    plug_timeline_add (&stream->timeline, item);
  }
}

static void
hand_over (PlugPlayer *player, PlugPlayerStream *stream, const PlugOrigin *origin)
{
  stream->was_taken_over = TRUE;
  stream->is_contested = FALSE;
  stream->n_from_origin = 0;
  if (origin->protocol != stream->origin.protocol) {
    release_items (player, stream, PLUG_NO_TIME);
    close_stream (stream);
    open_stream (player, stream, origin);
    return;
  }

  /* The same run from another address is no restart, unless its sequence numbers show one. */
  if (stream->foreign != NULL)
    plug_foreign_depacketizer_restart (stream->foreign);
  else if (origin->run != stream->origin.run)
    plug_depacketizer_restart (stream->depacketizer);
  stream->origin = *origin;
}

/* FALSE if the datagram is rejected. */
static gboolean
depacketize (PlugPlayerStream *stream, const PlugIncoming *incoming)
{
  guint32 fingerprint = plug_sequence_fingerprint (incoming->data, incoming->size);

  if (stream->foreign != NULL)
    return plug_foreign_depacketizer_add (
        stream->foreign, incoming->data, incoming->size, fingerprint, incoming->arrival);
  return plug_depacketizer_add (
      stream->depacketizer, &incoming->envelope, fingerprint, incoming->arrival);
}

void
plug_player_add (PlugPlayer *player, const PlugIncoming *incoming)
{
  PlugPlayerStream **stream = incoming->envelope.is_voice ? &player->voice : &player->motion;

  if (*stream == NULL)
    *stream = stream_new (player, &incoming->origin);
  else if (!plug_origin_equal (&(*stream)->origin, &incoming->origin))
    hand_over (player, *stream, &incoming->origin);

  PlugNetStats *stats = &(*stream)->stats;
  guint64 n_lost = stats->lost;

  (*stream)->n_from_origin++;
  (*stream)->last_arrival = incoming->arrival;
  if (incoming->identity.has_uptime) {
    (*stream)->uptime = incoming->identity.uptime;
    (*stream)->uptime_arrival = MAX (incoming->arrival, 1);
  }
  stats->packets++;
  stats->bytes += incoming->size;
  if (!depacketize (*stream, incoming))
    stats->rejected++;

  /* Losses while the socket's buffer was overflowing are not counted against the network. */
  if (incoming->n_overflowed > (*stream)->n_overflowed && stats->lost > n_lost)
    stats->overflowed += stats->lost - n_lost;
  (*stream)->n_overflowed = incoming->n_overflowed;
}

/* A stream is silent only if none of its datagrams waits in the playout or the restart detector. */
static guint64
get_silence_deadline (const PlugPlayerStream *stream)
{
  guint64 deadline = plug_timeline_get_deadline (&stream->timeline);

  if (deadline == PLUG_NO_TIME || stream->is_contested ||
      plug_playout_get_due (&stream->playout) != PLUG_NO_TIME)
    return PLUG_NO_TIME;
  return deadline + plug_playout_get_allowance (&stream->playout);
}

guint64
plug_player_get_deadline (const PlugPlayer *player)
{
  guint64 deadline = PLUG_NO_TIME;

  PLUG_FOR_STREAMS (stream, player) {
    guint64 due = plug_playout_get_due (&stream->playout);
    guint64 time_out = stream->foreign != NULL && !stream->is_contested
        ? plug_foreign_depacketizer_get_deadline (stream->foreign)
        : PLUG_NO_TIME;

    if (due == PLUG_NO_TIME)
      due = get_silence_deadline (stream);
    deadline = MIN (deadline, MIN (due, time_out));
  }
  return deadline;
}

void
plug_player_advance (PlugPlayer *player, guint64 now)
{
  PLUG_FOR_STREAMS (stream, player) {
    release_items (player, stream, now);
    if (get_silence_deadline (stream) <= now)
      plug_timeline_pass (&stream->timeline, now - plug_playout_get_allowance (&stream->playout));
  }
}

void
plug_player_finish (PlugPlayer *player)
{
  PLUG_FOR_STREAMS (stream, player) {
    release_items (player, stream, PLUG_NO_TIME);
    plug_timeline_finish (&stream->timeline);
    if (player->has_left)
      reset_timeline (player, stream);
    else
      plug_timeline_confirm_silence (&stream->timeline);
  }
}

void
plug_player_leave (PlugPlayer *player)
{
  player->has_left = TRUE;
  plug_player_finish (player);
}

void
plug_player_shrink (PlugPlayer *player)
{
  PLUG_FOR_STREAMS (stream, player) {
    close_stream (stream);
    open_stream (player, stream, &stream->origin);
  }
}

gboolean
plug_player_draws_on_pool (const PlugPlayer *player)
{
  return (player->motion != NULL && plug_memory_budget_excess (player->motion->budget.held) > 0) ||
      (player->voice != NULL && plug_memory_budget_excess (player->voice->budget.held) > 0);
}

guint64
plug_player_get_last_activity (const PlugPlayer *player)
{
  guint64 last = 0;

  PLUG_FOR_STREAMS (stream, player) {
    guint64 busy_until = plug_timeline_get_busy_until (&stream->timeline);

    last = MAX (last, MAX (stream->last_arrival, busy_until));
  }
  return last;
}

void
plug_player_add_stats (const PlugPlayer *player, PlugNetStats *sum)
{
  PLUG_FOR_STREAMS (stream, player) {
    sum->packets += stream->stats.packets;
    sum->bytes += stream->stats.bytes;
    sum->lost += stream->stats.lost - MIN (stream->stats.lost, stream->stats.overflowed);
    sum->overflowed += stream->stats.overflowed;
    sum->unchecked += stream->stats.unchecked;
    sum->late += stream->stats.late;
    sum->too_late += stream->stats.too_late;
    sum->no_header += stream->stats.no_header;
    sum->over_limit += stream->stats.over_limit;
    sum->duplicate += stream->stats.duplicate;
    sum->rejected += stream->stats.rejected;
    sum->jitter = MAX (sum->jitter, stream->stats.jitter);
  }
  if (player->motion != NULL)
    sum->frames += player->motion->stats.frames;
}

#include "net/player.h"

#include "base/units.h"

/* When late frames are kept, a silence is not called a gap until it ends or is this old, which is
 * as late as the longest chunks reach a file. So a take does not end in the silence between
 * stopping the tracker and stopping the recorder. */
#define DOUBT (10 * PLUG_SECOND)

/* Voice and motion whose clocks differ by more than this do not share one. */
#define MAX_VOICE_SHIFT PLUG_SECOND

gboolean
plug_origin_equal (const PlugOrigin *a, const PlugOrigin *b)
{
  return a->protocol == b->protocol && a->run == b->run && a->address.port == b->address.port &&
      memcmp (a->address.host, b->address.host, sizeof a->address.host) == 0;
}

PlugPlayer *
plug_player_new (guint id, const PlugReceiverSettings *settings, gsize *drawn)
{
  PlugPlayer *player = g_new (PlugPlayer, 1);

  *player =
      (PlugPlayer){ .id = id, .settings = settings, .drawn = drawn, .motion_time = PLUG_NEVER };
  return player;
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
  stream->intake =
      plug_intake_new (origin->protocol, &settings->options, player->id, &stream->playout);
}

static void
close_stream (PlugPlayerStream *stream)
{
  plug_intake_free (stream->intake);
  plug_playout_clear (&stream->playout);
}

static PlugPlayerStream *
stream_new (PlugPlayer *player, const PlugOrigin *origin)
{
  PlugPlayerStream *stream = g_new0 (PlugPlayerStream, 1);

  stream->budget.drawn = player->drawn;
  stream->timeline.out = &player->out;
  stream->timeline.doubt = player->settings->drop_late ? 0 : DOUBT;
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
  g_bytes_unref (player->device);
  g_free (player);
}

/* Each stream has its own clock, so that the one with more delay in its sender is not always late.
 * Voice is then moved to where the clock of the motion would have put it. */
static void
align_voice (PlugPlayer *player, PlugNetItem *item, gint64 sent)
{
  if (player->motion_time != PLUG_NEVER &&
      ABS ((gint64) (item->time - player->motion_time)) < 2 * PLUG_SECOND) {
    gint64 expected = player->motion_sent + (gint64) (item->time - player->motion_time);
    gint64 shift = plug_datagram_time_between (expected, sent);

    player->voice_shift = ABS (shift) <= MAX_VOICE_SHIFT ? shift : 0;
  }
  item->time = (guint64) MAX ((gint64) item->time + player->voice_shift, 0);
}

static void
release_items (PlugPlayer *player, PlugPlayerStream *stream, guint64 now)
{
  PlugNetItem *item;
  gint64 sent;

  if (!stream->is_contested)
    plug_intake_advance (stream->intake, now);
  while ((item = plug_playout_pop (&stream->playout, now, &sent)) != NULL) {
    plug_intake_note_origin (stream->intake, item, sent);
    item->player_id = player->id;
    item->is_voice = stream == player->voice;
    if (item->is_voice) {
      align_voice (player, item, sent);
    } else if (stream->origin.protocol == PLUG_PROTOCOL_PLUG) {
      player->motion_sent = sent;
      player->motion_time = item->time;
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
    release_items (player, stream, PLUG_NEVER);
    close_stream (stream);
    open_stream (player, stream, origin);
    return;
  }

  /* A run that only moves to another address goes on. If it has restarted, its numbers show it. */
  if (origin->protocol != PLUG_PROTOCOL_PLUG || origin->run != stream->origin.run)
    plug_intake_restart (stream->intake);
  stream->origin = *origin;
}

void
plug_player_add (PlugPlayer *player, const PlugIncoming *incoming)
{
  PlugPlayerStream **stream = incoming->envelope.is_voice ? &player->voice : &player->motion;

  if (*stream == NULL)
    *stream = stream_new (player, &incoming->origin);
  else if (!plug_origin_equal (&(*stream)->origin, &incoming->origin))
    hand_over (player, *stream, &incoming->origin);

  (*stream)->n_from_origin++;
  (*stream)->last_arrival = incoming->arrival;
  plug_intake_add (
      (*stream)->intake, incoming->data, incoming->size, &incoming->envelope, incoming->arrival);
}

/* The silence of a stream is news only if nothing of it waits anywhere. */
static guint64
get_silence_deadline (const PlugPlayerStream *stream)
{
  guint64 deadline = plug_timeline_get_deadline (&stream->timeline);

  if (deadline == PLUG_NEVER || stream->is_contested ||
      plug_playout_get_due (&stream->playout) != PLUG_NEVER)
    return PLUG_NEVER;
  return deadline + plug_playout_get_allowance (&stream->playout);
}

static guint64
get_stream_deadline (const PlugPlayerStream *stream)
{
  if (stream == NULL)
    return PLUG_NEVER;

  guint64 due = plug_playout_get_due (&stream->playout);
  guint64 time_out = stream->is_contested ? PLUG_NEVER : plug_intake_get_deadline (stream->intake);

  if (due == PLUG_NEVER)
    due = get_silence_deadline (stream);
  return MIN (due, time_out);
}

guint64
plug_player_get_deadline (const PlugPlayer *player)
{
  guint64 motion = get_stream_deadline (player->motion);
  guint64 voice = get_stream_deadline (player->voice);

  return MIN (motion, voice);
}

static void
advance_stream (PlugPlayer *player, PlugPlayerStream *stream, guint64 now)
{
  if (stream == NULL)
    return;
  release_items (player, stream, now);
  if (get_silence_deadline (stream) <= now)
    plug_timeline_pass (&stream->timeline, now - plug_playout_get_allowance (&stream->playout));
}

void
plug_player_advance (PlugPlayer *player, guint64 now)
{
  advance_stream (player, player->motion, now);
  advance_stream (player, player->voice, now);
}

static void
finish_stream (PlugPlayer *player, PlugPlayerStream *stream)
{
  if (stream == NULL)
    return;
  release_items (player, stream, PLUG_NEVER);
  plug_timeline_finish (&stream->timeline);
}

void
plug_player_finish (PlugPlayer *player)
{
  finish_stream (player, player->motion);
  finish_stream (player, player->voice);
}

static guint64
get_last_activity (const PlugPlayerStream *stream)
{
  if (stream == NULL)
    return 0;

  guint64 busy_until = plug_timeline_get_busy_until (&stream->timeline);

  return MAX (stream->last_arrival, busy_until);
}

guint64
plug_player_get_last_activity (const PlugPlayer *player)
{
  guint64 motion = get_last_activity (player->motion);
  guint64 voice = get_last_activity (player->voice);

  return MAX (motion, voice);
}

static void
add_stream_stats (const PlugPlayerStream *stream, PlugNetStats *sum)
{
  if (stream == NULL)
    return;
  sum->packets += stream->stats.packets;
  sum->bytes += stream->stats.bytes;
  sum->lost += stream->stats.lost;
  sum->late += stream->stats.late;
  sum->duplicate += stream->stats.duplicate;
  sum->rejected += stream->stats.rejected;
  sum->jitter = MAX (sum->jitter, stream->stats.jitter);
}

void
plug_player_add_stats (const PlugPlayer *player, PlugNetStats *sum)
{
  add_stream_stats (player->motion, sum);
  add_stream_stats (player->voice, sum);
  if (player->motion != NULL)
    sum->frames += player->motion->stats.frames;
}

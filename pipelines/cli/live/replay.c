#include "live/replay.h"

#include "base/error.h"
#include "base/limits.h"
#include "common/audio.h"
#include "common/report.h"
#include "live/playback.h"
#include "live/player-ids.h"
#include "net/protocols.h"

static void
discard_datagram (const guint8 *data, gsize size, gpointer user_data)
{
}

/* Sets @refusal, unless that is set already, if the protocol gives a reason. */
static gboolean
can_carry (const PlugProtocol *protocol, const CliStream *stream, GError **refusal)
{
  const PlugProtocolOptions options = { 0 };
  PlugHeader *header = stream->info->header;

  if (!plug_protocol_is_foreign (protocol))
    return TRUE;
  if (header == NULL)
    return stream->info->kind != PLUG_STREAM_AUDIO;
  /* A performer has a skeleton, which is all that is known of its header yet. */
  if (stream->parts != NULL)
    return TRUE;
  if (*refusal != NULL)
    refusal = NULL;

  gpointer writer = protocol->writer_new (&options, discard_datagram, NULL);
  gboolean fits = protocol->set_header (writer, header, 1, refusal) &&
      protocol->write (writer, 0, header->defaults, refusal);

  protocol->writer_free (writer);
  return fits;
}

/* The id that @stream was recorded with, or else the first that is free; 0 if none is. */
static guint
claim_player_id (const CliStream *stream, gboolean *is_taken)
{
  guint id = cli_stream_get_player_id (stream);

  if (id == 0 || id > PLUG_MAX_SENDERS || is_taken[id]) {
    for (id = 1; is_taken[id]; id++) {
      if (id == PLUG_MAX_SENDERS)
        return 0;
    }
  }
  is_taken[id] = TRUE;
  return id;
}

/* Moves @id on if another `plug play` already sends it to that place. @sent_ids keeps the answers,
 * so that a voice stays with its motion. */
static guint
choose_sent_id (
    const CliDestination *destination, const CliStream *stream, guint id, guint *sent_ids)
{
  if (!destination->protocol->sends_player_id)
    return id;
  if (sent_ids[id] == 0)
    sent_ids[id] = cli_player_id_reserve (&destination->endpoint, id);
  if (sent_ids[id] != id)
    cli_note ("%s is sent as player %u, as %u is in use", stream->name, sent_ids[id], id);
  return sent_ids[id];
}

static void
add_sender (
    const CliReplay *replay, CliStream *stream, guint player_id, const CliDestination *destination)
{
  CliPipeline *pipeline = replay->feed->pipeline;
  GstElement *tail =
      cli_loop_append (replay->loop, cli_playback_tap (pipeline, replay->feed, stream));

  cli_pipeline_set_subject (pipeline, stream->name);
  if (stream->info->kind == PLUG_STREAM_AUDIO)
    tail = cli_pipeline_adopt (pipeline, tail, cli_audio_coder_new (CLI_AUDIO_OPUS));
  else if (destination->protocol == &plug_own_protocol)
    tail = cli_pipeline_append (pipeline, tail, "plugdelta", NULL);

  GstElement *sink = cli_pipeline_add (pipeline, "plugudpsink", "host", destination->endpoint.host,
      "port", destination->endpoint.port, "player-id", player_id, "key", replay->key, NULL);

  if (sink != NULL)
    gst_util_set_object_arg (G_OBJECT (sink), "protocol", destination->protocol->name);
  cli_pipeline_link (pipeline, tail, sink, NULL);
}

/* Adds the streams of the file that @stream is made of. */
static void
add_parts (GPtrArray *streams, CliStream *stream)
{
  if (stream->parts != NULL)
    g_ptr_array_extend (streams, stream->parts, NULL, NULL);
  else
    g_ptr_array_add (streams, stream);
}

/* Removes what it sends from @unsent. */
static gboolean
add_senders (const CliReplay *replay, const GPtrArray *streams, const CliDestination *destination,
    GPtrArray *unsent, GError **error)
{
  g_autoptr (GPtrArray) sent = g_ptr_array_new ();
  g_autoptr (GError) refusal = NULL;
  gboolean has_motion[PLUG_MAX_SENDERS + 1] = { FALSE };
  gboolean has_voice[PLUG_MAX_SENDERS + 1] = { FALSE };
  guint sent_ids[PLUG_MAX_SENDERS + 1] = { 0 };
  const char *protocol = destination->protocol->name;

  PLUG_FOR_POINTERS (CliStream, stream, streams) {
    gboolean is_voice = stream->info->kind == PLUG_STREAM_AUDIO;
    gboolean fits = can_carry (destination->protocol, stream, &refusal);
    guint player_id = fits ? claim_player_id (stream, is_voice ? has_voice : has_motion) : 0;

    if (player_id != 0) {
      add_sender (
          replay, stream, choose_sent_id (destination, stream, player_id, sent_ids), destination);
      add_parts (sent, stream);
    }
  }

  g_autofree char *names = cli_streams_dup_names (sent->len > 0 ? sent : streams);

  if (sent->len == 0)
    return plug_fail (error, PLUG_ERROR_UNSUPPORTED, "%s can carry none of these streams: %s%s%s",
        protocol, names, refusal != NULL ? "; " : "", refusal != NULL ? refusal->message : "");
  PLUG_FOR_POINTERS (CliStream, stream, sent)
    g_ptr_array_remove (unsent, stream);
  cli_note ("Sending %s to %s port %u as %s", names, destination->endpoint.host,
      destination->endpoint.port, protocol);
  return TRUE;
}

static guint
count_vmc (const GArray *destinations)
{
  guint count = 0;

  PLUG_FOR_ELEMENTS (const CliDestination, destination, destinations)
    count += destination->protocol == &plug_vmc_protocol;
  return count;
}

/* What @destination gets in place of @streams. @n_vmc counts the VMC destinations so far. */
static GPtrArray *
cast_for (const CliReplay *replay, const CliRoute *route, const CliDestination *destination,
    GPtrArray *streams, guint *n_vmc, GError **error)
{
  /* It has no skeleton, and carries ARKit's shapes whatever the character has. */
  if (destination->protocol == &plug_livelink_protocol)
    return g_ptr_array_ref (streams);
  if (destination->protocol == &plug_vmc_protocol)
    return cli_lineup_cast_for_vmc (
        replay->lineup, streams, (*n_vmc)++, count_vmc (route->destinations), error);
  return cli_lineup_cast (replay->lineup, streams, error);
}

gboolean
cli_replay_add_route (
    const CliReplay *replay, const CliRoute *route, GPtrArray *streams, GError **error)
{
  g_autoptr (GPtrArray) unsent = g_ptr_array_copy (streams, NULL, NULL);
  guint n_vmc = 0;

  PLUG_FOR_ELEMENTS (const CliDestination, destination, route->destinations) {
    g_autoptr (GPtrArray) played = cast_for (replay, route, destination, streams, &n_vmc, error);

    if (played == NULL || !add_senders (replay, played, destination, unsent, error))
      return FALSE;
  }

  g_autofree char *names = cli_streams_dup_names (unsent);

  if (unsent->len > 0 && route->names->len > 0)
    return plug_fail (error, PLUG_ERROR_UNSUPPORTED, "--send cannot carry %s", names);
  if (unsent->len > 0)
    cli_warn ("--send cannot carry, and so leaves out: %s", names);
  return TRUE;
}

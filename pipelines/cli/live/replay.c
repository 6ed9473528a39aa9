#include "live/replay.h"

#include "base/limits.h"
#include "common/options.h"
#include "common/report.h"
#include "live/endpoint.h"
#include "live/playback.h"
#include "live/player-ids.h"
#include "net/protocols.h"

typedef struct {
  const PlugProtocol *protocol;
  CliEndpoint endpoint;
} Destination;

char *
cli_dup_protocol_names (void)
{
  GString *names = g_string_new (plug_protocols[0]->name);

  for (guint i = 1; plug_protocols[i] != NULL; i++)
    g_string_append_printf (
        names, "%s%s", plug_protocols[i + 1] != NULL ? ", " : " or ", plug_protocols[i]->name);
  return g_string_free (names, FALSE);
}

static gboolean
parse_destination (const char *text, Destination *destination, GError **error)
{
  g_auto (GStrv) parts = g_strsplit (text, "://", 2);
  g_autofree char *names = cli_dup_protocol_names ();
  CliEndpoint *endpoint = &destination->endpoint;

  destination->protocol = g_strv_length (parts) == 2 ? plug_protocol_find (parts[0]) : NULL;
  if (destination->protocol != NULL &&
      !cli_endpoint_parse (g_strchomp (g_strdelimit (parts[1], "/", ' ')),
          destination->protocol->default_port, endpoint, error))
    return FALSE;
  return (endpoint->host != NULL && endpoint->port != 0) ||
      cli_usage_error (error, "--send needs PROTOCOL://HOST:PORT, with %s, not '%s'", names, text);
}

static void
clear_destination (gpointer destination)
{
  cli_endpoint_clear (&((Destination *) destination)->endpoint);
}

static gboolean
add_destination (GArray *destinations, const char *text, gboolean has_key, GError **error)
{
  g_array_set_size (destinations, destinations->len + 1);

  Destination *added = &g_array_index (destinations, Destination, destinations->len - 1);

  if (!parse_destination (text, added, error))
    return FALSE;
  if (has_key && added->protocol != &plug_own_protocol)
    return cli_usage_error (error, "--key-file can sign only plug://, not %s", text);
  for (const Destination *other = (Destination *) destinations->data; other < added; other++) {
    if (other->protocol == added->protocol && other->endpoint.port == added->endpoint.port &&
        g_ascii_strcasecmp (other->endpoint.host, added->endpoint.host) == 0)
      return cli_usage_error (error, "--send %s is given twice", text);
  }
  return TRUE;
}

GArray *
cli_destinations_parse (char **texts, gboolean has_key, GError **error)
{
  g_autoptr (GArray) destinations = g_array_new (FALSE, TRUE, sizeof (Destination));
  gboolean is_valid = texts != NULL || !has_key ||
      cli_usage_error (error, "--key-file has no effect without --send plug://HOST");

  g_array_set_clear_func (destinations, clear_destination);
  for (char **text = texts; is_valid && text != NULL && *text != NULL; text++)
    is_valid = add_destination (destinations, *text, has_key, error);
  return is_valid ? g_steal_pointer (&destinations) : NULL;
}

static gboolean
can_carry (const PlugProtocol *protocol, const CliStream *stream)
{
  const PlugProtocolOptions options = { 0 };
  g_autofree char *warning = NULL;

  if (!plug_protocol_is_foreign (protocol))
    return TRUE;
  if (stream->info->header == NULL)
    return stream->info->kind != PLUG_STREAM_AUDIO;

  gpointer writer = protocol->writer_new (&options, NULL, NULL);
  gboolean fits = protocol->set_header (writer, stream->info->header, 1, &warning, NULL);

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
choose_sent_id (const Destination *destination, const CliStream *stream, guint id, guint *sent_ids)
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
add_sender (CliPipeline *pipeline, CliFeed *feed, CliLoop *loop, CliStream *stream, guint player_id,
    const Destination *destination, const char *key)
{
  GstElement *tail = cli_loop_append (loop, cli_playback_tap (pipeline, feed, stream));

  cli_pipeline_set_subject (pipeline, stream->name);
  if (stream->info->kind == PLUG_STREAM_AUDIO)
    tail = cli_pipeline_adopt (pipeline, tail, cli_audio_coder_new (CLI_AUDIO_OPUS));
  else if (destination->protocol == &plug_own_protocol)
    tail = cli_pipeline_append (pipeline, tail, "plugdelta", NULL);

  GstElement *sink = cli_pipeline_add (pipeline, "plugudpsink", "host", destination->endpoint.host,
      "port", destination->endpoint.port, "player-id", player_id, "key", key, NULL);

  if (sink != NULL)
    gst_util_set_object_arg (G_OBJECT (sink), "protocol", destination->protocol->name);
  cli_pipeline_link (pipeline, tail, sink, NULL);
}

/* Removes the streams that it sends from @unsent. */
static gboolean
add_senders (CliFeed *feed, CliLoop *loop, const GPtrArray *streams, const Destination *destination,
    const char *key, GPtrArray *unsent, GError **error)
{
  CliPipeline *pipeline = feed->pipeline;
  g_autoptr (GPtrArray) sent = g_ptr_array_new ();
  gboolean has_motion[PLUG_MAX_SENDERS + 1] = { FALSE };
  gboolean has_voice[PLUG_MAX_SENDERS + 1] = { FALSE };
  guint sent_ids[PLUG_MAX_SENDERS + 1] = { 0 };
  const char *protocol = destination->protocol->name;

  for (guint i = 0; i < streams->len; i++) {
    CliStream *stream = streams->pdata[i];
    gboolean is_voice = stream->info->kind == PLUG_STREAM_AUDIO;
    gboolean fits = can_carry (destination->protocol, stream);
    guint player_id = fits ? claim_player_id (stream, is_voice ? has_voice : has_motion) : 0;

    if (player_id != 0) {
      player_id = choose_sent_id (destination, stream, player_id, sent_ids);
      add_sender (pipeline, feed, loop, stream, player_id, destination, key);
      g_ptr_array_remove (unsent, stream);
      g_ptr_array_add (sent, stream);
    }
  }

  g_autofree char *names = cli_streams_dup_names (sent->len > 0 ? sent : streams);

  if (sent->len == 0) {
    g_set_error (error, PLUG_ERROR, PLUG_ERROR_UNSUPPORTED,
        "%s can carry none of these streams: %s", protocol, names);
    return FALSE;
  }
  cli_note ("Sending %s to %s port %u as %s", names, destination->endpoint.host,
      destination->endpoint.port, protocol);
  return TRUE;
}

gboolean
cli_replay (const GPtrArray *streams, gboolean are_named, const GArray *destinations,
    const char *key, gboolean loops, GError **error)
{
  g_autoptr (CliPipeline) pipeline = cli_pipeline_new ();
  g_autoptr (GPtrArray) unsent = g_ptr_array_new ();
  CliFeed *feed = cli_feed_new (pipeline);
  CliLoop *loop = loops ? cli_loop_new (pipeline) : NULL;

  g_ptr_array_extend (unsent, (GPtrArray *) streams, NULL, NULL);
  for (guint i = 0; i < destinations->len; i++) {
    if (!add_senders (
            feed, loop, streams, &g_array_index (destinations, Destination, i), key, unsent, error))
      return FALSE;
  }

  g_autofree char *names = cli_streams_dup_names (unsent);

  if (unsent->len > 0 && are_named) {
    g_set_error (error, PLUG_ERROR, PLUG_ERROR_UNSUPPORTED, "--send cannot carry %s", names);
    return FALSE;
  }
  if (unsent->len > 0)
    cli_warn ("--send cannot carry, and so leaves out: %s", names);
  return cli_playback_run (pipeline, loop, error);
}

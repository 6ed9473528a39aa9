#include "live/replay.h"

#include "base/limits.h"
#include "common/options.h"
#include "common/report.h"
#include "live/playback.h"

static const guint default_ports[] = {
  [PLUG_PROTOCOL_PLUG] = 8080,
  [PLUG_PROTOCOL_AVATAR] = 8080,
  [PLUG_PROTOCOL_VMC] = 39539,
  [PLUG_PROTOCOL_LIVELINK] = 11111,
};

gboolean
cli_destination_parse (const char *text, CliDestination *destination, GError **error)
{
  g_auto (GStrv) parts = g_strsplit (text, "://", 2);
  CliEndpoint *endpoint = &destination->endpoint;

  for (PlugProtocolId id = PLUG_PROTOCOL_PLUG; id < G_N_ELEMENTS (default_ports); id++) {
    if (g_strv_length (parts) < 2 ||
        g_ascii_strcasecmp (parts[0], plug_protocol_get_name (id)) != 0)
      continue;
    destination->protocol = id;
    if (!cli_endpoint_parse (
            g_strchomp (g_strdelimit (parts[1], "/", ' ')), default_ports[id], endpoint, error))
      return FALSE;
    if (endpoint->host != NULL && endpoint->port != 0)
      return TRUE;
  }
  return cli_usage_error (error,
      "--send needs PROTOCOL://HOST:PORT, with plug, avatar, vmc or livelink, not '%s'", text);
}

static gboolean
can_carry (PlugProtocolId id, const CliStream *stream)
{
  const PlugProtocol *protocol = plug_protocol_get (id);
  const PlugProtocolOptions options = { 0 };
  g_autofree char *warning = NULL;

  if (protocol == NULL || stream->header == NULL)
    return TRUE;

  gpointer writer = protocol->writer_new (&options, NULL, NULL);
  gboolean fits = protocol->set_header (writer, stream->header, 1, &warning, NULL);

  protocol->writer_free (writer);
  return fits;
}

static guint
get_stored_player_id (const CliStream *stream)
{
  const GPtrArray *setups = stream->stored != NULL ? stream->stored->setups : NULL;

  return setups != NULL && setups->len > 0 ? ((PlugPlmSetup *) setups->pdata[0])->player_id : 0;
}

/* The id that @stream was recorded with, or else the first that is free; 0 if none is. */
static guint
claim_player_id (const CliStream *stream, gboolean *is_taken)
{
  guint id = get_stored_player_id (stream);

  if (id == 0 || id > PLUG_MAX_SENDERS || is_taken[id]) {
    for (id = 1; is_taken[id]; id++) {
      if (id == PLUG_MAX_SENDERS)
        return 0;
    }
  }
  is_taken[id] = TRUE;
  return id;
}

static void
add_sender (CliPipeline *pipeline, CliFeed *feed, CliStream *stream, guint player_id,
    const CliDestination *destination)
{
  GstElement *tail = cli_playback_tap (pipeline, feed, stream);

  cli_pipeline_set_subject (pipeline, stream->name);
  if (stream->kind == PLUG_PLM_AUDIO)
    tail = cli_pipeline_take (pipeline, tail, cli_audio_coder_new (CLI_AUDIO_OPUS));
  else if (destination->protocol == PLUG_PROTOCOL_PLUG)
    tail = cli_pipeline_append (pipeline, tail, "plugdelta", NULL);

  GstElement *sink = cli_pipeline_add (pipeline, "plugudpsink", "host", destination->endpoint.host,
      "port", destination->endpoint.port, "player-id", player_id, NULL);

  if (sink != NULL)
    gst_util_set_object_arg (
        G_OBJECT (sink), "protocol", plug_protocol_get_name (destination->protocol));
  cli_pipeline_link (pipeline, tail, sink, NULL);
}

gboolean
cli_replay (const GPtrArray *streams, const CliDestination *destination, GError **error)
{
  g_autoptr (CliPipeline) pipeline = cli_pipeline_new ();
  g_autoptr (GPtrArray) sent = g_ptr_array_new ();
  CliFeed *feed = cli_feed_new (pipeline);
  gboolean has_motion[PLUG_MAX_SENDERS + 1] = { FALSE };
  gboolean has_voice[PLUG_MAX_SENDERS + 1] = { FALSE };
  const char *protocol = plug_protocol_get_name (destination->protocol);

  for (guint i = 0; i < streams->len; i++) {
    CliStream *stream = streams->pdata[i];
    gboolean is_voice = stream->kind == PLUG_PLM_AUDIO;
    gboolean fits = is_voice ? destination->protocol == PLUG_PROTOCOL_PLUG
                             : can_carry (destination->protocol, stream);
    guint player_id = fits ? claim_player_id (stream, is_voice ? has_voice : has_motion) : 0;

    if (player_id != 0) {
      add_sender (pipeline, feed, stream, player_id, destination);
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
  return cli_playback_run (pipeline, error);
}

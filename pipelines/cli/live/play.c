#include "commands.h"
#include "common/options.h"
#include "common/report.h"
#include "live/playback.h"
#include "live/replay.h"
#include "take/picture.h"

#define SUMMARY \
  "Plays a take with picture and sound, or sends it in real time as a tracker would.\n" \
  "Space pauses, the left and right arrows seek, and q stops."
#define EXAMPLES \
  "Examples:\n" \
  "  plug play take.plm\n" \
  "  plug play take.plm --stream body --send vmc://localhost:39539\n"

/* Those called @names, or with none all animation and audio. */
static GPtrArray *
choose_streams (const CliSource *source, char **names, GError **error)
{
  g_autoptr (GPtrArray) playable = g_ptr_array_new ();
  g_autoptr (GPtrArray) chosen = g_ptr_array_new ();

  for (guint i = 0; i < source->streams->len; i++) {
    CliStream *stream = source->streams->pdata[i];

    if (stream->kind != PLUG_PLM_SAMPLES)
      g_ptr_array_add (playable, stream);
  }
  if (playable->len == 0) {
    g_set_error (
        error, PLUG_ERROR, PLUG_ERROR_NOT_FOUND, "%s: it has no animation or audio", source->label);
    return NULL;
  }
  for (char **name = names; name != NULL && *name != NULL; name++) {
    CliStream *stream = cli_streams_find (playable, *name);

    if (stream == NULL) {
      g_autofree char *known = cli_streams_dup_names (playable);

      g_set_error (error, PLUG_ERROR, PLUG_ERROR_NOT_FOUND, "%s: it has no stream '%s', only %s",
          source->label, *name, known);
      return NULL;
    }
    if (!g_ptr_array_find (chosen, stream, NULL))
      g_ptr_array_add (chosen, stream);
  }
  return g_ptr_array_ref (chosen->len > 0 ? chosen : playable);
}

static gboolean
show (const GPtrArray *streams, GError **error)
{
  g_autoptr (CliPipeline) pipeline = cli_pipeline_new ();
  g_autoptr (GPtrArray) animation = cli_streams_of_kind (streams, PLUG_PLM_ANIMATION);
  g_autoptr (GPtrArray) voices = cli_streams_of_kind (streams, PLUG_PLM_AUDIO);
  CliFeed *feed = cli_feed_new (pipeline);

  if (animation->len > 0) {
    GstElement *tail = cli_picture_add (feed, animation, (PlugRate){ 0 });

    cli_pipeline_set_subject (pipeline, "picture");
    tail = cli_pipeline_append (pipeline, tail, "videoconvert", NULL);
    cli_pipeline_append (pipeline, tail, "autovideosink", NULL);
  }
  for (guint i = 0; i < voices->len; i++) {
    GstElement *tail = cli_playback_tap (pipeline, feed, voices->pdata[i]);

    cli_pipeline_set_subject (pipeline, "sound");
    tail = cli_pipeline_append (pipeline, tail, "audioconvert", NULL);
    tail = cli_pipeline_append (pipeline, tail, "audioresample", NULL);
    cli_pipeline_append (pipeline, tail, "autoaudiosink", NULL);
  }
  return cli_playback_run (pipeline, error);
}

gboolean
cli_play (char **arguments, GError **error)
{
  g_autofree char *send = NULL;
  g_auto (GStrv) names = NULL;
  g_auto (CliHints) hints = { 0 };
  g_auto (CliDestination) destination = { 0 };
  const GOptionEntry entries[] = {
    { "send", 0, 0, G_OPTION_ARG_FILENAME, &send, "Send it as plug, avatar, vmc or livelink",
        "PROTOCOL://HOST:PORT" },
    { "stream", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &names, "Play only this; may be repeated",
        "NAME" },
    G_OPTION_ENTRY_NULL,
  };
  g_autoptr (GOptionContext) context = g_option_context_new ("FILE");

  g_option_context_add_main_entries (context, entries, NULL);
  g_option_context_set_summary (context, SUMMARY);
  g_option_context_set_description (context, EXAMPLES);
  cli_hints_add_options (&hints, context);

  g_auto (GStrv) files = cli_parse_options (context, arguments, error);

  if (files == NULL || !cli_hints_settle (&hints, error) ||
      (send != NULL && !cli_destination_parse (send, &destination, error)))
    return FALSE;
  if (g_strv_length (files) != 1)
    return cli_usage_error (error, "name one file to play");

  g_autoptr (CliSource) source = cli_source_open (files[0], NULL, &hints, error);
  g_autoptr (GPtrArray) streams = source != NULL ? choose_streams (source, names, error) : NULL;

  if (streams == NULL)
    return FALSE;
  return send != NULL ? cli_replay (streams, &destination, error) : show (streams, error);
}

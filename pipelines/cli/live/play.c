#include "commands.h"
#include "common/options.h"
#include "common/report.h"
#include "input/picture.h"
#include "live/playback.h"
#include "live/replay.h"
#include "net/key-file.h"

#define SUMMARY \
  "Plays a take with picture and sound, or sends it in real time as a tracker would.\n" \
  "Space pauses, the left and right arrows seek, and q stops."
#define EXAMPLES \
  "Examples:\n" \
  "  plug play take.plm\n" \
  "  plug play take.plm --stream body --send vmc://localhost:39539\n"

/* The streams in @names, or all animation and audio if that is NULL. */
static GPtrArray *
choose_streams (const CliSource *source, char **names, GError **error)
{
  g_autoptr (GPtrArray) playable = g_ptr_array_new ();
  g_autoptr (GPtrArray) chosen = g_ptr_array_new ();

  for (guint i = 0; i < source->streams->len; i++) {
    CliStream *stream = source->streams->pdata[i];

    if (stream->info->kind != PLUG_STREAM_SAMPLES)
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
show (const GPtrArray *streams, gboolean loops, GError **error)
{
  g_autoptr (CliPipeline) pipeline = cli_pipeline_new ();
  g_autoptr (GPtrArray) animation = cli_streams_of_kind (streams, PLUG_STREAM_ANIMATION);
  g_autoptr (GPtrArray) voices = cli_streams_of_kind (streams, PLUG_STREAM_AUDIO);
  CliFeed *feed = cli_feed_new (pipeline);
  CliLoop *loop = loops ? cli_loop_new (pipeline) : NULL;

  if (animation->len > 0) {
    GstElement *tail = cli_picture_add (feed, animation, (PlugRate){ 0 });

    cli_pipeline_set_subject (pipeline, "picture");
    tail = cli_pipeline_append (pipeline, cli_loop_append (loop, tail), "videoconvert", NULL);
    cli_pipeline_append (pipeline, tail, "autovideosink", NULL);
  }
  for (guint i = 0; i < voices->len; i++) {
    GstElement *tail = cli_playback_tap (pipeline, feed, voices->pdata[i]);

    cli_pipeline_set_subject (pipeline, "sound");
    tail = cli_pipeline_append (pipeline, cli_loop_append (loop, tail), "audioconvert", NULL);
    tail = cli_pipeline_append (pipeline, tail, "audioresample", NULL);
    cli_pipeline_append (pipeline, tail, "autoaudiosink", NULL);
  }
  return cli_playback_run (pipeline, loop, error);
}

gboolean
cli_play (char **arguments, GError **error)
{
  g_auto (GStrv) sends = NULL;
  g_autofree char *key_file = NULL;
  g_auto (GStrv) names = NULL;
  gboolean loops = FALSE;
  g_auto (CliHints) hints = { 0 };
  g_autofree char *protocols = cli_dup_protocol_names ();
  g_autofree char *send_help = g_strdup_printf ("Send it as %s; may be repeated", protocols);
  const GOptionEntry entries[] = {
    { "send", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &sends, send_help, "PROTOCOL://HOST:PORT" },
    { "key-file", 0, 0, G_OPTION_ARG_FILENAME, &key_file,
        "Sign what goes to plug:// with the key in this file", "FILE" },
    { "stream", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &names, "Play only this; may be repeated",
        "NAME" },
    { "loop", 0, 0, G_OPTION_ARG_NONE, &loops, "Repeat it until stopped", NULL },
    G_OPTION_ENTRY_NULL,
  };
  g_autoptr (GOptionContext) context = g_option_context_new ("FILE");

  g_option_context_add_main_entries (context, entries, NULL);
  g_option_context_set_summary (context, SUMMARY);
  g_option_context_set_description (context, EXAMPLES);

  g_auto (GStrv) files = cli_hints_parse (
      &hints, context, arguments, (const char *[]){ "--send", "--stream", NULL }, error);

  if (files == NULL)
    return FALSE;
  if (g_strv_length (files) != 1)
    return cli_usage_error (error, "name one file to play");

  g_autoptr (GArray) destinations = cli_destinations_parse (sends, key_file != NULL, error);
  g_autofree char *key = NULL;

  if (destinations == NULL ||
      (key_file != NULL && (key = plug_key_file_read (key_file, error)) == NULL))
    return FALSE;

  g_autoptr (CliSource) source = cli_source_open (files[0], NULL, hints.values, error);

  if (source == NULL || !cli_sources_check_hints (&source, 1, &hints, error))
    return FALSE;

  g_autoptr (GPtrArray) streams = choose_streams (source, names, error);

  if (streams == NULL)
    return FALSE;
  if (destinations->len == 0)
    return show (streams, loops, error);
  return cli_replay (streams, names != NULL, destinations, key, loops, error);
}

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
  "  plug play take.plm --stream body --send vmc://localhost:39539\n" \
  "  plug play take.plm --character me.vrm --loop --send vmc://localhost:39539\n"

static const char *const feet_words[] = { "plant", "free", NULL };
static const char *const head_words[] = { "auto", "face", "body", NULL };

/* Leaves @word alone if @text is NULL. */
static gboolean
parse_word (const char *option, const char *text, const char *const *words, const char **word,
    GError **error)
{
  int index = 0;

  if (text == NULL)
    return TRUE;
  if (!cli_parse_choice (option, text, words, &index, error))
    return FALSE;
  *word = words[index];
  return TRUE;
}

/* The streams in @names, or all animation and audio if that is empty. */
static GPtrArray *
choose_streams (const CliSource *source, const GPtrArray *names, GError **error)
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
  PLUG_FOR_POINTERS (const char, name, names) {
    CliStream *stream = cli_streams_find (playable, name);

    if (stream == NULL) {
      g_autofree char *known = cli_streams_dup_names (playable);

      g_set_error (error, PLUG_ERROR, PLUG_ERROR_NOT_FOUND, "%s: it has no stream '%s', only %s",
          source->label, name, known);
      return NULL;
    }
    if (!g_ptr_array_find (chosen, stream, NULL))
      g_ptr_array_add (chosen, stream);
  }
  return g_ptr_array_ref (chosen->len > 0 ? chosen : playable);
}

static gboolean
add_screen (const CliReplay *replay, const GPtrArray *streams, GError **error)
{
  CliPipeline *pipeline = replay->feed->pipeline;
  g_autoptr (GPtrArray) played = cli_lineup_cast (replay->lineup, streams, error);

  if (played == NULL)
    return FALSE;

  g_autoptr (GPtrArray) animation = cli_streams_of_kind (played, PLUG_STREAM_ANIMATION);
  g_autoptr (GPtrArray) voices = cli_streams_of_kind (played, PLUG_STREAM_AUDIO);

  if (animation->len > 0) {
    GstElement *tail = cli_picture_add (replay->feed, animation, (PlugRate){ 0 });

    cli_pipeline_set_subject (pipeline, "picture");
    tail =
        cli_pipeline_append (pipeline, cli_loop_append (replay->loop, tail), "videoconvert", NULL);
    cli_pipeline_append (pipeline, tail, "autovideosink", NULL);
  }
  PLUG_FOR_POINTERS (CliStream, voice, voices) {
    GstElement *tail = cli_playback_tap (pipeline, replay->feed, voice);

    cli_pipeline_set_subject (pipeline, "sound");
    tail =
        cli_pipeline_append (pipeline, cli_loop_append (replay->loop, tail), "audioconvert", NULL);
    tail = cli_pipeline_append (pipeline, tail, "audioresample", NULL);
    cli_pipeline_append (pipeline, tail, "autoaudiosink", NULL);
  }
  return TRUE;
}

static gboolean
play (const CliSource *source, const GArray *routes, CliLineup *lineup, const char *key,
    gboolean loops, GError **error)
{
  g_autoptr (CliPipeline) pipeline = cli_pipeline_new ();
  CliReplay replay = { cli_feed_new (pipeline), loops ? cli_loop_new (pipeline) : NULL, lineup,
    key };

  PLUG_FOR_ELEMENTS (const CliRoute, route, routes) {
    g_autoptr (GPtrArray) streams = choose_streams (source, route->names, error);

    if (streams == NULL ||
        !(route->destinations->len > 0 ? cli_replay_add_route (&replay, route, streams, error)
                                       : add_screen (&replay, streams, error)))
      return FALSE;
  }
  return cli_lineup_check_options (lineup, error) &&
      cli_playback_run (pipeline, replay.loop, error);
}

gboolean
cli_play (char **arguments, GError **error)
{
  g_autoptr (GArray) routes = cli_routes_new ();
  g_autofree char *key_file = NULL;
  g_autofree char *character = NULL;
  g_autofree char *bone_map = NULL;
  g_autofree char *feet = NULL;
  g_autofree char *head = NULL;
  gboolean loops = FALSE;
  g_auto (CliHints) hints = { 0 };
  g_autofree char *protocols = cli_dup_protocol_names ();
  g_autofree char *send_help = g_strdup_printf ("Send it as %s; may be repeated", protocols);
  const GOptionEntry entries[] = {
    { "send", 0, G_OPTION_FLAG_FILENAME, G_OPTION_ARG_CALLBACK, cli_routes_add_destination,
        send_help, "PROTOCOL://HOST:PORT" },
    { "key-file", 0, 0, G_OPTION_ARG_FILENAME, &key_file,
        "Sign what goes to plug:// with the key in this file", "FILE" },
    { "stream", 0, G_OPTION_FLAG_FILENAME, G_OPTION_ARG_CALLBACK, cli_routes_add_stream,
        "Play only this, or pick it for the next --send; may be repeated", "NAME" },
    { "loop", 0, 0, G_OPTION_ARG_NONE, &loops, "Repeat it until stopped", NULL },
    { "character", 0, 0, G_OPTION_ARG_FILENAME, &character,
        "Put the body and face on this VRM or GLB character", "FILE" },
    { "bone-map", 0, 0, G_OPTION_ARG_FILENAME, &bone_map,
        "Say which joint is which bone of the humanoid", "FILE" },
    { "feet", 0, 0, G_OPTION_ARG_FILENAME, &feet,
        "Keep feet from sliding, or every limb's direction (plant; for VMC, free)", "plant|free" },
    { "head", 0, 0, G_OPTION_ARG_FILENAME, &head,
        "What turns the head, if there is a body and a face (auto)", "auto|face|body" },
    G_OPTION_ENTRY_NULL,
  };
  g_autoptr (GOptionContext) context = g_option_context_new ("FILE");

  g_option_context_set_main_group (context, g_option_group_new (NULL, NULL, NULL, routes, NULL));
  g_option_context_add_main_entries (context, entries, NULL);
  g_option_context_set_summary (context, SUMMARY);
  g_option_context_set_description (context, EXAMPLES);

  g_auto (GStrv) files = cli_hints_parse (
      &hints, context, arguments, (const char *[]){ "--send", "--stream", NULL }, error);

  if (files == NULL)
    return FALSE;
  if (g_strv_length (files) != 1)
    return cli_usage_error (error, "name one file to play");

  g_auto (CliLineup) lineup = { .retargeting = { character, bone_map } };
  g_autofree char *key = NULL;

  if (!cli_routes_finish (routes, key_file != NULL, error) ||
      !parse_word ("--feet", feet, feet_words, &lineup.retargeting.feet, error) ||
      !parse_word ("--head", head, head_words, &lineup.retargeting.head, error) ||
      (key_file != NULL && (key = plug_key_file_read (key_file, error)) == NULL))
    return FALSE;

  g_autoptr (CliSource) source = cli_source_open (files[0], NULL, hints.values, error);

  return source != NULL && cli_sources_check_hints (&source, 1, &hints, error) &&
      cli_retargeting_open (&lineup.retargeting, error) &&
      play (source, routes, &lineup, key, loops, error);
}

#include "verify/run.h"

#include "common/report.h"
#include "common/stored.h"
#include "plm/loss.h"
#include "plume/check.h"
#include "plume/recording.h"
#include "verify/audio.h"
#include "verify/match-exact.h"
#include "verify/match-take.h"

static void
list_lost_times (CliCheck *check, PlugPlmFile *file)
{
  g_autoptr (GArray) losses = plug_plm_file_find_lost_times (file, NULL, NULL);

  for (guint i = 0; losses != NULL && i < losses->len; i++) {
    const PlugPlmLoss *loss = &g_array_index (losses, PlugPlmLoss, i);
    const CliLostTime lost = { g_strdup (loss->stream->name), loss->start, loss->end };

    g_array_append_val (check->lost, lost);
  }
}

static void
check_audio (CliCheck *check, const CliSource *take)
{
  PLUG_FOR_POINTERS (CliStream, stream, take->streams) {
    GError *error = NULL;

    if (stream->info->kind == PLUG_STREAM_AUDIO && !cli_audio_check (stream, &error))
      cli_check_add_fault (check, error);
  }
}

/* Damage to the container would only be reported again by all that comes after it. */
static void
check_take (CliCheck *check)
{
  g_autoptr (GHashTable) no_options = g_hash_table_new (g_str_hash, g_str_equal);
  g_autoptr (GError) error = NULL;
  const char *path = check->entry->path;
  g_autoptr (CliSource) take = cli_source_open (path, plug_format_find ("plm"), no_options, &error);

  if (take == NULL && check->faults->len == 0)
    g_ptr_array_add (check->faults, g_strdup (cli_without_subject (error->message, path)));
  if (take == NULL)
    return;
  if (check->faults->len == 0)
    plug_plume_check_streams (take->file->plm, check->faults);
  if (check->faults->len == 0)
    check_audio (check, take);
  else
    list_lost_times (check, take->file->plm);
  cli_match_take (check, take);
}

/* Reading makes a gap of what is lost. Only BVH and WAV have no gaps of their own to confuse that
 * with. */
static void
list_gaps (CliCheck *check, const PlugOriginal *original)
{
  const PlugFormat *format = original->format != NULL ? plug_format_find (original->format) : NULL;
  PlugPlmInput input;

  if (format == NULL || !(format->is_audio || g_str_equal (format->name, "bvh")) ||
      !cli_input_init (&input, check->entry->path, NULL, NULL))
    return;

  g_autoptr (PlugSource) source =
      plug_source_open (plug_format_find ("plm"), &input, NULL, NULL, NULL);
  g_autoptr (PlugSourceReader) reader = source != NULL ? plug_source_reader_new (source, 0) : NULL;

  for (PlugPacket *packet; reader != NULL && (packet = plug_source_reader_next (reader, NULL));) {
    if (packet->data == NULL) {
      const CliLostTime lost = { g_strdup (packet->setup->name), packet->time,
        plug_span_end (packet->time, packet->duration) };

      g_array_append_val (check->lost, lost);
    }
    plug_packet_free (packet);
  }
}

/* Takes @input. */
static void
check_exact (CliCheck *check, const PlugPlmInput *input)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (PlugExactFile) file = plug_exact_file_open (input, &error);

  /* A comparison decodes it all too. */
  if (file != NULL &&
      (cli_match_exact (check, file) || plug_exact_file_restore (file, NULL, NULL, &error)))
    return;
  cli_check_add_fault (check, g_steal_pointer (&error));
  if (file != NULL)
    list_gaps (check, file->original);
}

static void
check_plm (CliCheck *check)
{
  GError *error = NULL;
  PlugPlmInput input;

  if (!cli_input_init (&input, check->entry->path, NULL, &error)) {
    cli_check_add_fault (check, error);
    return;
  }
  check->cover = plug_plm_check (&input, check->faults);
  if (check->kind == CLI_ENTRY_EXACT) {
    check_exact (check, &input);
  } else {
    plug_plm_input_clear (&input);
    check_take (check);
  }
}

static void
check_entry (CliCheck *check)
{
  GError *error = NULL;

  check->kind = cli_entry_find_kind (check->entry, &error);
  if (error != NULL) {
    cli_check_add_fault (check, error);
    return;
  }
  /* A source may have such a name too. */
  if (check->kind == CLI_ENTRY_PARTIAL && check->sources->len > 0)
    check->kind = CLI_ENTRY_OTHER;
  PLUG_FOR_ELEMENTS (CliSourceCheck, source, check->sources) {
    if (!cli_check_is_plm (check) || cli_check_is_named_after (check, source, ""))
      cli_match_copy (check, source);
  }
  if (cli_check_is_plm (check))
    check_plm (check);
}

static void
settle_source (const CliCheck *check, CliSourceCheck *source)
{
  g_autoptr (GError) error = NULL;

  if (!cli_tree_entry_check (source->entry, &error))
    cli_source_check_set (source,
        source->entry->kind == CLI_TREE_SPECIAL ? CLI_MATCH_MISSING : CLI_MATCH_UNKNOWN,
        error->message);
  else if (check->entry != NULL && cli_tree_entry_is_same (check->entry, source->entry))
    cli_source_check_set (source, CLI_MATCH_UNKNOWN, "it is the archive's own, by another name");
  else if (source->match == CLI_MATCH_MISSING && check->faults->len > 0)
    cli_source_check_set (source, CLI_MATCH_UNKNOWN, "the file that should hold it is faulty");
}

void
cli_check_run (CliCheck *check)
{
  if (check->entry != NULL)
    check_entry (check);
  PLUG_FOR_ELEMENTS (CliSourceCheck, source, check->sources)
    settle_source (check, source);
  if (check->clash != NULL)
    g_ptr_array_add (
        check->faults, g_strconcat ("`plug restore` would refuse it, since ", check->clash, NULL));
}

#include "convert/entry-inputs.h"

#include "base/error.h"
#include "common/report.h"
#include "common/stored.h"
#include "exact/input.h"
#include "formats/audio/peek.h"
#include "formats/wav/wav.h"
#include "input/media-file.h"
#include "input/reader.h"

#include <gio/gio.h>

#define MIN_TRIED_LINES 3 /* headings and two rows */
#define MAX_TRIED_LINES 16

guint64
cli_measure (const char *path)
{
  g_autofree char *real = g_file_test (path, G_FILE_TEST_IS_REGULAR) ? realpath (path, NULL) : NULL;
  g_autoptr (GFile) file = g_file_new_for_path (real != NULL ? real : path);
  guint64 size = 0;

  g_file_measure_disk_usage (
      file, G_FILE_MEASURE_APPARENT_SIZE, NULL, NULL, NULL, &size, NULL, NULL, NULL);
  return size;
}

void
cli_leave_out (const char *path, const char *reason, CliResult *result)
{
  guint64 size = cli_measure (path);

  cli_warn (
      "%s (%s) is left out: %s", path, cli_size (size).text, cli_without_subject (reason, path));
  result->n_left_out++;
  result->size_left_out += size;
}

/* Nothing of worth would be kept of a character or prop that lies among the takes. */
static gboolean
leave_out_if_still (const CliFile *file, CliResult *result)
{
  const PlugFormat *format = plug_format_for_path (file->path);

  if (file->is_named || format == NULL || format->is_still == NULL ||
      !format->is_still (file->path))
    return FALSE;

  g_auto (GStrv) side_files = plug_format_list_side_files (format, file->path);

  cli_leave_out (file->path, "it has no animation", result);
  for (char **path = side_files; *path != NULL; path++)
    cli_leave_out (*path, "it is part of a file that has no animation", result);
  return TRUE;
}

static gboolean
stores_wav (const PlugPlmInput *input)
{
  g_autoptr (PlugOriginal) original =
      plug_exact_sniff (input) ? plug_exact_read_original (input, NULL) : NULL;

  return original != NULL && g_strcmp0 (original->format, "wav") == 0;
}

/* A recorder that was stopped at once leaves such a WAV file, and a take cannot hold it. One that
 * is stored exactly can still be copied, or given back, and is then not looked into. */
static gboolean
has_no_samples (const char *path, const CliSettings *settings, const CliFormat *format)
{
  gboolean is_kept_whole = settings->copy || g_str_equal (format->form.name, "wav");
  g_auto (PlugPlmInput) input = { 0 };

  if (!plug_input_init_file (&input, path, NULL))
    return FALSE;
  if (!is_kept_whole && stores_wav (&input)) {
    g_autoptr (PlugExactFile) exact = plug_exact_input_unwrap (&input, NULL);

    if (exact == NULL)
      return FALSE;
  }

  g_autoptr (PlugWav) wav = plug_wav_read (&input, NULL);

  return wav != NULL && wav->data_size == 0 && wav->fault == NULL;
}

/* Fails if @file is to be left out. A fault in one that is expected is left for its conversion to
 * report. */
static gboolean
try_file (const CliFile *file, const CliSettings *settings, const CliFormat *format, GError **error)
{
  if (file->is_expected && format->is_container)
    return TRUE;

  g_autoptr (CliSource) source =
      cli_source_open (file->path, NULL, settings->hints.values, file->is_expected ? NULL : error);

  if (source == NULL)
    return file->is_expected;
  PLUG_FOR_POINTERS (CliStream, stream, source->streams) {
    /* BVH, for one, cannot have a stream without nodes. */
    if (!cli_format_holds (format, stream->info->kind) ||
        ((format->form.flags & PLUG_FORM_ONLY_SUITABLE) &&
            !format->form.suits (stream->info->header)))
      continue;
    if (file->is_expected || stream->info->kind != PLUG_STREAM_AUDIO)
      return TRUE;

    /* Only a try shows whether the audio can be decoded. */
    g_autoptr (CliReader) reader = cli_reader_new (stream, CLI_READ_QUIET, error);
    g_autoptr (PlugItem) first = NULL;

    return reader != NULL && cli_reader_next (reader, &first, error);
  }
  /* A recording that has no streams or has lost some is a fault, and --stream may name a table of
   * samples. */
  if (file->is_expected &&
      (source->streams->len == 0 || cli_settings_target (settings)->streams[0] != NULL ||
          cli_source_may_have_lost_stream (source)))
    return TRUE;
  return plug_fail (error, PLUG_ERROR_UNSUPPORTED, "it has nothing that the %s format can hold",
      format->form.name);
}

/* Notes can have the shape of a table too, but their first lines do not read as animation. */
static gboolean
begins_well (const PlugFormat *format, const PlugPlmInput *input, const CliSettings *settings)
{
  g_autofree char *top = (char *) plug_peek_dup (input, 0, PLUG_PROBE_SIZE);
  const char *end = top;

  for (guint line = 1; line <= MAX_TRIED_LINES && (end = strchr (end, '\n')) != NULL; line++) {
    g_autoptr (GBytes) bytes = g_bytes_new (top, (gsize) (++end - top));
    PlugPlmInput lines;

    if (line < MIN_TRIED_LINES)
      continue;
    plug_plm_input_init_bytes (&lines, bytes);

    g_autoptr (PlugSource) source =
        plug_source_open (format, &lines, "", settings->hints.values, NULL);

    if (source != NULL)
      return TRUE;
  }
  return FALSE;
}

/* Whether a file that failed its try with @cause is a bad one of a format that Plug reads. */
static gboolean
is_damaged_input (const char *path, const CliSettings *settings, const GError *cause)
{
  const char *encoding = g_hash_table_lookup (settings->hints.values, "encoding");
  PlugProbeResult certainty = PLUG_PROBE_NO;
  const PlugFormat *format = NULL;
  PlugPlmInput input;

  if (g_error_matches (cause, PLUG_ERROR, PLUG_ERROR_UNSUPPORTED))
    return FALSE;
  if (cli_path_is_named_as_sound (path))
    return TRUE;
  if (!plug_input_init_file (&input, path, NULL))
    return FALSE;

  gboolean is_input = plug_format_detect (&input, NULL, encoding, &format, &certainty, NULL) &&
      (certainty == PLUG_PROBE_CERTAIN || cli_input_is_media (&input) ||
          (certainty == PLUG_PROBE_LIKELY && begins_well (format, &input, settings)));

  plug_plm_input_clear (&input);
  return is_input;
}

GStrv
cli_entry_choose_inputs (
    const CliEntry *entry, const CliSettings *settings, CliResult *result, GError **error)
{
  const CliFormat *format = cli_settings_target (settings)->format;
  g_autoptr (GStrvBuilder) inputs = g_strv_builder_new ();
  gboolean is_full = FALSE;

  PLUG_FOR_POINTERS (const CliFile, file, entry->files) {
    g_autoptr (GError) cause = NULL;

    if (file->refusal != NULL) {
      cli_leave_out (file->path, file->refusal, result);
    } else if (has_no_samples (file->path, settings, format)) {
      cli_leave_out (file->path, "it has no samples", result);
    } else if (leave_out_if_still (file, result)) {
      continue;
    } else if (!try_file (file, settings, format, &cause)) {
      /* A lack of threads or an interruption is no reason to leave the file out. */
      if (cause->domain == G_THREAD_ERROR || !cli_check_not_interrupted (NULL) ||
          is_damaged_input (file->path, settings, cause)) {
        g_propagate_error (error, g_steal_pointer (&cause));
        return NULL;
      }
      cli_leave_out (file->path, cause->message, result);
    } else if (!file->is_expected && is_full) {
      cli_leave_out (
          file->path, "the output holds one stream, from another file of this name", result);
    } else {
      g_strv_builder_add (inputs, file->path);
      is_full = cli_format_holds_one_stream (format);
    }
  }
  return g_strv_builder_end (inputs);
}

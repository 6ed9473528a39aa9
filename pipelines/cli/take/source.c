#include "take/source.h"

#include "base/error.h"
#include "common/pipeline.h"
#include "common/report.h"
#include "plm/sniff.h"

#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <sys/stat.h>

#define HASH_BLOCK_SIZE (256 << 10)

G_DEFINE_AUTOPTR_CLEANUP_FUNC (FILE, fclose)

static gboolean
fail_to_read (int number, GError **error)
{
  g_set_error (error, G_FILE_ERROR, g_file_error_from_errno (number), "%s", g_strerror (number));
  return FALSE;
}

static void
stream_free (gpointer data)
{
  CliStream *stream = data;

  g_clear_pointer (&stream->header, plug_header_unref);
  g_free (stream->edit.select);
  g_free (stream->edit.choose);
  g_free (stream->name);
  g_free (stream);
}

static CliStream *
add_stream (CliSource *source, PlugPlmKind kind, const char *name)
{
  CliStream *stream = g_new0 (CliStream, 1);

  stream->source = source;
  stream->kind = kind;
  stream->name = g_utf8_make_valid (name, -1);
  stream->edit.end = GST_CLOCK_TIME_NONE;
  g_ptr_array_add (source->streams, stream);
  return stream;
}

static gboolean
list_stored_streams (CliSource *source, GError **error)
{
  g_ptr_array_set_size (source->streams, 0);
  for (guint i = 0; i < source->plm->index->streams->len; i++) {
    const PlugPlmStream *stored = plug_plm_index_stream (source->plm->index, i);
    CliStream *stream = add_stream (source, stored->kind, stored->name);

    stream->stored = stored;
    if (stored->start != PLUG_PLM_NO_TIME) {
      stream->start = stored->start;
      stream->end = stored->end;
    }
    if (stored->kind != PLUG_PLM_ANIMATION)
      continue;
    stream->header = plug_plm_stream_dup_union (stored, error);
    if (stream->header == NULL)
      return FALSE;
  }
  return TRUE;
}

static gboolean
find_format (CliSource *source, GError **error)
{
  g_autoptr (FILE) file = fopen (source->path, "rbe");
  guint8 top[PLUG_PLM_SNIFF_SIZE];

  if (file == NULL)
    return fail_to_read (errno, error);

  gsize size = fread (top, 1, sizeof top, file);
  const CliFormat *named = cli_format_for_input (source->path);

  if (ferror (file))
    return fail_to_read (errno, error);
  if (size == 0)
    return plug_fail (error, PLUG_ERROR_INVALID, "the file is empty");
  if (named != NULL && named->id == CLI_FORMAT_GLB)
    return plug_fail (error, PLUG_ERROR_UNSUPPORTED, "Plug writes glTF, but does not read it");
  source->is_wav = size >= 12 && memcmp (top + 8, "WAVE", 4) == 0;
  if (plug_plm_sniff (top, size))
    source->format = cli_format_get (CLI_FORMAT_PLM);
  else if (named != NULL && named->decoder != NULL)
    source->format = named;
  return TRUE;
}

static gboolean
open_source (CliSource *source, GError **error)
{
  struct stat status;

  if (stat (source->path, &status) != 0)
    return fail_to_read (errno, error);
  if (S_ISDIR (status.st_mode))
    return plug_fail (error, PLUG_ERROR_UNSUPPORTED, "this is a folder, not a file");
  if (!S_ISREG (status.st_mode))
    return plug_fail (error, PLUG_ERROR_UNSUPPORTED, "this is a pipe or device, not a file");
  source->size = status.st_size;
  if (source->format == NULL && !find_format (source, error))
    return FALSE;
  if (source->format != NULL && source->format->id == CLI_FORMAT_PLM) {
    source->plm = plug_plm_file_open_path (source->path, error);
    return source->plm != NULL && list_stored_streams (source, error);
  }

  g_autofree char *name = cli_path_dup_stem (source->name);

  add_stream (source, source->format != NULL ? PLUG_PLM_ANIMATION : PLUG_PLM_AUDIO, name);
  return TRUE;
}

CliSource *
cli_source_open (const char *path, const CliFormat *format, const CliHints *hints, GError **error)
{
  g_autoptr (CliSource) source = g_new0 (CliSource, 1);

  source->path = g_strdup (path);
  source->name = g_filename_display_basename (path);
  source->label = g_strdup (path);
  source->format = format;
  source->hints = *hints;
  source->streams = g_ptr_array_new_with_free_func (stream_free);
  if (open_source (source, error))
    return g_steal_pointer (&source);
  g_prefix_error (error, "%s: ", path);
  return NULL;
}

void
cli_source_free (CliSource *source)
{
  g_ptr_array_unref (source->streams);
  g_clear_pointer (&source->plm, plug_plm_file_free);
  g_free (source->path);
  g_free (source->name);
  g_free (source->label);
  g_free (source->sha256);
  g_free (source);
}

static gboolean
hash_file (CliSource *source, GError **error)
{
  g_autoptr (GChecksum) checksum = g_checksum_new (G_CHECKSUM_SHA256);
  g_autofree guint8 *block = g_malloc (HASH_BLOCK_SIZE);
  g_autoptr (FILE) file = fopen (source->path, "rbe");

  while (file != NULL && !feof (file) && !ferror (file)) {
    if (!cli_check_not_interrupted (error))
      return FALSE;
    cli_progress ("Taking the SHA-256", (double) ftello (file) / source->size);
    g_checksum_update (checksum, block, (gssize) fread (block, 1, HASH_BLOCK_SIZE, file));
  }
  if (file == NULL || ferror (file)) {
    fail_to_read (errno, error);
    g_prefix_error (error, "%s: ", source->label);
    return FALSE;
  }
  source->sha256 = g_strdup (g_checksum_get_string (checksum));
  return TRUE;
}

const char *
cli_source_get_sha256 (CliSource *source, GError **error)
{
  return source->sha256 != NULL || hash_file (source, error) ? source->sha256 : NULL;
}

gboolean
cli_source_scan (CliSource *source, GError **error)
{
  if (plug_plm_file_scan (source->plm, error) && list_stored_streams (source, error))
    return TRUE;
  g_prefix_error (error, "%s: ", source->label);
  return FALSE;
}

gboolean
cli_source_is_whole (CliSource *source)
{
  return cli_source_scan (source, NULL) && source->plm->faults->len == 0;
}

void
cli_source_warn_of_faults (const CliSource *source)
{
  for (guint i = 0; i < source->plm->faults->len; i++)
    cli_warn ("%s: %s", source->label, (const char *) g_ptr_array_index (source->plm->faults, i));
}

double
cli_header_get_unit (const PlugHeader *header)
{
  const char *text = plug_header_get_metadata (header, "unit");
  double unit = text != NULL ? g_ascii_strtod (text, NULL) : 0;

  return unit > 0 && isfinite (unit) ? unit : 0;
}

GPtrArray *
cli_streams_of_kind (const GPtrArray *streams, PlugPlmKind kind)
{
  GPtrArray *found = g_ptr_array_new ();

  for (guint i = 0; i < streams->len; i++) {
    CliStream *stream = g_ptr_array_index (streams, i);

    if (stream->kind == kind)
      g_ptr_array_add (found, stream);
  }
  return found;
}

CliStream *
cli_streams_find (const GPtrArray *streams, const char *name)
{
  g_autofree char *valid = g_utf8_make_valid (name, -1);
  g_autofree char *folded = g_utf8_casefold (valid, -1);
  CliStream *similar = NULL;
  guint n_similar = 0;

  for (guint i = 0; i < streams->len; i++) {
    CliStream *stream = g_ptr_array_index (streams, i);
    g_autofree char *candidate = g_utf8_casefold (stream->name, -1);

    if (g_str_equal (stream->name, valid))
      return stream;
    if (g_str_equal (candidate, folded)) {
      similar = stream;
      n_similar++;
    }
  }
  return n_similar == 1 ? similar : NULL;
}

char *
cli_streams_dup_names (const GPtrArray *streams)
{
  GString *names = g_string_new (streams->len == 0 ? "none" : "");

  for (guint i = 0; i < streams->len; i++) {
    const CliStream *stream = g_ptr_array_index (streams, i);

    g_string_append_printf (names, "%s%s", i > 0 ? ", " : "", stream->name);
  }
  return g_string_free (names, FALSE);
}

gboolean
cli_stream_is_stored_as (const CliStream *stream, PlugPlmEncoding encoding)
{
  for (guint i = 0; stream->stored != NULL && i < stream->stored->setups->len; i++) {
    const PlugPlmSetup *setup = g_ptr_array_index (stream->stored->setups, i);

    if (setup->encoding != encoding)
      return FALSE;
  }
  return stream->stored != NULL;
}

#include "common/stored.h"

#include "common/report.h"
#include "formats/open.h"

#define BLOCK_SIZE (256 << 10)

typedef struct {
  PlugPlmInput file;
  const char *activity;
} Watched;

static gssize
read_watched (gpointer source, guint64 offset, guint8 *out, gsize size, GError **error)
{
  const Watched *watched = source;

  if (!cli_check_not_interrupted (error))
    return -1;
  if (watched->activity != NULL)
    cli_progress (watched->activity, (double) offset / MAX (watched->file.size, 1));
  return watched->file.read (watched->file.source, offset, out, size, error);
}

static void
watched_free (gpointer source)
{
  plug_plm_input_clear (&((Watched *) source)->file);
  g_free (source);
}

gboolean
cli_input_init (PlugPlmInput *input, const char *path, const char *activity, GError **error)
{
  Watched watched = { .activity = activity };

  if (!plug_input_init_file (&watched.file, path, error))
    return FALSE;
  *input = (PlugPlmInput){ read_watched, g_memdup2 (&watched, sizeof watched), watched_free,
    watched.file.size, watched.file.path };
  return TRUE;
}

gboolean
cli_find_difference (const char *a, const char *b, guint64 *difference, GError **error)
{
  g_auto (PlugPlmInput) first = { 0 };
  g_auto (PlugPlmInput) second = { 0 };
  g_autofree guint8 *blocks = g_malloc (2 * BLOCK_SIZE);

  if (!cli_input_init (&first, a, NULL, error) || !cli_input_init (&second, b, NULL, error))
    return FALSE;

  guint64 end = MIN (first.size, second.size);

  for (guint64 offset = 0; offset < end; offset += BLOCK_SIZE) {
    gsize size = MIN (end - offset, BLOCK_SIZE);
    gsize n_same = 0;

    if (!plug_plm_input_read_all (&first, offset, blocks, size, error) ||
        !plug_plm_input_read_all (&second, offset, blocks + size, size, error))
      return FALSE;
    if (memcmp (blocks, blocks + size, size) == 0)
      continue;
    while (blocks[n_same] == blocks[size + n_same])
      n_same++;
    *difference = offset + n_same;
    return TRUE;
  }
  *difference = first.size == second.size ? G_MAXUINT64 : end;
  return TRUE;
}

gboolean
cli_compare_files (const char *a, const char *b, gboolean *is_same, GError **error)
{
  guint64 difference = 0;
  gboolean is_read = cli_find_difference (a, b, &difference, error);

  *is_same = difference == G_MAXUINT64;
  return is_read;
}

gboolean
cli_path_is_exact (const char *path)
{
  g_auto (PlugPlmInput) input = { 0 };
  const PlugFormat *format = NULL;

  /* Sniffing looks past a damaged top. It would read all of a file in any other format, and find an
   * exact .plm that is embedded there. */
  return cli_input_init (&input, path, NULL, NULL) &&
      plug_format_detect (&input, path, NULL, &format, NULL, NULL) &&
      format == plug_format_find ("plm") && plug_exact_sniff (&input);
}

PlugOriginal *
cli_exact_read_original (const char *path, GError **error)
{
  g_auto (PlugPlmInput) input = { 0 };

  return cli_input_init (&input, path, NULL, error) ? plug_exact_read_original (&input, error)
                                                    : NULL;
}

PlugExactFile *
cli_exact_open (const char *path, const char *activity, GError **error)
{
  PlugPlmInput input;

  return cli_input_init (&input, path, activity, error) ? plug_exact_file_open (&input, error)
                                                        : NULL;
}

gboolean
cli_exact_write_original (
    const PlugExactFile *exact, CliOutfile *file, guint64 *size, GError **error)
{
  return plug_exact_file_restore (exact, cli_outfile_write_func, file, error) &&
      cli_outfile_sync (file, size, error);
}

gboolean
cli_exact_compare (const PlugExactFile *exact, const char *path, gboolean *is_same, GError **error)
{
  g_auto (PlugPlmInput) other = { 0 };
  guint64 difference = 0;

  if (!cli_input_init (&other, path, NULL, error) ||
      !plug_exact_file_compare (exact, &other, &difference, error))
    return FALSE;
  *is_same = difference == G_MAXUINT64;
  return TRUE;
}

/* Reading files for exact storage, and writing what an exact .plm stores. No error names the file
 * that is read. */
#pragma once

#include "common/outfile.h"
#include "exact/file.h"

/* As plug_input_init_file(), but reading fails once the command is interrupted, and shows its
 * progress as @activity, a static string, unless that is NULL. */
gboolean cli_input_init (
    PlugPlmInput *input, const char *path, const char *activity, GError **error);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (PlugPlmInput, plug_plm_input_clear)

/* @difference gets the offset of the first byte in which two files differ, or G_MAXUINT64. */
gboolean cli_find_difference (const char *a, const char *b, guint64 *difference, GError **error);

/* Sets @is_same to whether two files have the same bytes. */
gboolean cli_compare_files (const char *a, const char *b, gboolean *is_same, GError **error);

gboolean cli_path_is_exact (const char *path);

/* As plug_exact_read_original(). */
PlugOriginal *cli_exact_read_original (const char *path, GError **error);

/* @activity is as above. */
PlugExactFile *cli_exact_open (const char *path, const char *activity, GError **error);

/* Writes the file that @exact stores, and syncs it. @size is as for cli_outfile_sync(). */
gboolean cli_exact_write_original (
    const PlugExactFile *exact, CliOutfile *file, guint64 *size, GError **error);

/* Sets @is_same to whether the file at @path has the content that @exact stores. Fails if that
 * cannot be decoded, or the file cannot be read. */
gboolean cli_exact_compare (
    const PlugExactFile *exact, const char *path, gboolean *is_same, GError **error);

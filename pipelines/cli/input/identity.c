#include "input/identity.h"

#include "common/report.h"
#include "common/stored.h"

#define HASH_BLOCK_SIZE (256 << 10)

char *
cli_file_dup_sha256 (const char *path, GError **error)
{
  PlugHasher hasher = plug_hasher ();
  g_autofree guint8 *block = g_malloc (HASH_BLOCK_SIZE);
  PlugPlmInput input = { 0 };
  gssize size = plug_input_init_file (&input, path, error) ? 1 : -1;

  for (guint64 offset = 0; size > 0 && cli_check_not_interrupted (error); offset += size) {
    cli_progress ("Taking the SHA-256", (double) offset / input.size);
    size = input.read (input.source, offset, block, HASH_BLOCK_SIZE, error);
    plug_hasher_add (&hasher, block, MAX (size, 0));
  }
  plug_plm_input_clear (&input);
  if (size < 0)
    g_prefix_error (error, "%s: ", path);

  PlugDigest digest = plug_hasher_get_digest (&hasher);

  return size == 0 ? plug_digest_to_text (&digest) : NULL;
}

char *
cli_identity_dup_name (const char *path)
{
  g_autoptr (PlugOriginal) original =
      cli_path_is_exact (path) ? cli_exact_read_original (path, NULL) : NULL;

  return g_filename_display_basename (
      original != NULL && original->name != NULL ? original->name : path);
}

char *
cli_identity_dup_sha256_of_open (const char *path, const PlugExactFile *exact, GError **error)
{
  return exact != NULL && exact->faults->len == 0 ? plug_digest_to_text (&exact->original->file)
                                                  : cli_file_dup_sha256 (path, error);
}

char *
cli_identity_dup_sha256 (const char *path, GError **error)
{
  g_autoptr (PlugExactFile) exact =
      cli_path_is_exact (path) ? cli_exact_open (path, NULL, NULL) : NULL;

  return cli_identity_dup_sha256_of_open (path, exact, error);
}

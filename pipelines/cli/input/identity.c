#include "input/identity.h"

#include "common/report.h"
#include "common/stored.h"
#include "exact/content.h"

char *
cli_file_dup_sha256 (const char *path, GError **error)
{
  g_auto (PlugPlmInput) input = { 0 };
  PlugDigest digest;

  if (cli_input_init (&input, path, "Taking the SHA-256", error) &&
      plug_content_digest (&input, FALSE, &digest, error))
    return plug_digest_to_text (&digest);
  if (cli_check_not_interrupted (NULL))
    g_prefix_error (error, "%s: ", path);
  return NULL;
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

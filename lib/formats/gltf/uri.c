#include "formats/gltf/uri.h"

#include "base/error.h"
#include "base/limits.h"
#include "exact/input.h"
#include "formats/text.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#define BASE64_MARK ";base64"

gboolean
plug_gltf_check_size (guint64 size, GError **error)
{
  return size <= PLUG_MAX_GLTF_SIZE ||
      plug_fail (error, PLUG_ERROR_LIMIT,
          "the glTF file and its data are larger than the limit of %d MiB",
          PLUG_MAX_GLTF_SIZE >> 20);
}

gboolean
plug_gltf_open_file (PlugPlmInput *input, const char *path, GError **error)
{
  if (!plug_input_init_file (input, path, error))
    return FALSE;
  if (!g_str_has_suffix (path, ".plm") || !plug_exact_sniff (input))
    return TRUE;

  g_autoptr (PlugExactFile) exact = plug_exact_input_unwrap (input, error);

  return exact != NULL;
}

GBytes *
plug_gltf_read_file (const char *path, gsize n_loaded, GError **error)
{
  PlugPlmInput input;

  if (!plug_gltf_open_file (&input, path, error))
    return NULL;

  gsize size = MIN (input.size, PLUG_MAX_GLTF_SIZE + 1);
  g_autofree guint8 *data =
      plug_gltf_check_size (n_loaded + size, error) ? g_malloc (size + 1) : NULL;
  gboolean is_read = data != NULL && plug_plm_input_read_all (&input, 0, data, size, error);

  plug_plm_input_clear (&input);
  return is_read ? g_bytes_new_take (g_steal_pointer (&data), size) : NULL;
}

static GBytes *
decode_data (const char *uri, GError **error)
{
  const char *comma = strchr (uri, ',');
  gsize mark_size = strlen (BASE64_MARK);
  g_autoptr (GBytes) bytes =
      comma != NULL ? g_uri_unescape_bytes (comma + 1, -1, NULL, NULL) : NULL;

  if (bytes == NULL)
    return plug_fail_null (error, PLUG_ERROR_INVALID, "the data: URI is malformed");
  if ((gsize) (comma - uri) < mark_size ||
      g_ascii_strncasecmp (comma - mark_size, BASE64_MARK, mark_size) != 0)
    return g_steal_pointer (&bytes);

  gsize size;
  const char *digits = g_bytes_get_data (bytes, &size);
  GString *text = g_string_new_len (digits, (gssize) size);

  /* GLib would skip what is not base64, and so shift all the data after it. */
  if (strspn (text->str, G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "+/=\r\n") != size) {
    g_string_free (text, TRUE);
    return plug_fail_null (error, PLUG_ERROR_INVALID, "the data: URI is not valid base64");
  }
  while (text->len < 4 || text->len % 4 != 0)
    g_string_append_c (text, '=');
  g_base64_decode_inplace (text->str, &size);
  return g_bytes_new_take (g_string_free (text, FALSE), size);
}

/* Both paths are canonical. */
static gboolean
is_inside (const char *path, const char *folder)
{
  return g_str_has_prefix (path, folder) &&
      (g_str_equal (folder, "/") || path[strlen (folder)] == '/');
}

static char *
refuse_outside (const char *uri, GError **error)
{
  return plug_fail_null (error, PLUG_ERROR_UNSUPPORTED,
      "%s is not read: a glTF file may use only data: URIs, and files in or below its own folder",
      plug_excerpt (uri, -1).text);
}

static char *
dup_real_path (const char *path, const char *uri, GError **error)
{
  char *real = realpath (path, NULL);
  int number = errno;

  if (real == NULL)
    g_set_error (error, G_FILE_ERROR, g_file_error_from_errno (number), "%s: %s",
        plug_excerpt (uri, -1).text, g_strerror (number));
  return real;
}

char *
plug_gltf_uri_resolve (const char *uri, const char *folder, GError **error)
{
  g_autofree char *name = g_uri_unescape_string (uri, NULL);

  /* Some exporters write a plain path: with a bare %, or with the backslashes of Windows. */
  if (name == NULL)
    name = g_strdup (uri);
  g_strdelimit (name, "\\", '/');
  if (g_uri_peek_scheme (uri) != NULL || g_path_is_absolute (name))
    return refuse_outside (uri, error);
  if (folder == NULL)
    return plug_fail_null (error, PLUG_ERROR_UNSUPPORTED,
        "%s cannot be found, since the folder of the glTF file is not known",
        plug_excerpt (uri, -1).text);

  g_autofree char *real_folder = dup_real_path (folder, uri, error);

  if (real_folder == NULL)
    return NULL;

  /* The name is checked first, so that errors do not tell what exists outside; then its links. */
  g_autofree char *path = g_canonicalize_filename (name, real_folder);

  if (!is_inside (path, real_folder))
    return refuse_outside (uri, error);

  g_autofree char *real = dup_real_path (path, uri, error);

  if (real != NULL && !is_inside (real, real_folder))
    return refuse_outside (uri, error);
  return g_steal_pointer (&real);
}

GBytes *
plug_gltf_uri_load (const char *uri, const char *folder, gsize n_loaded, GError **error)
{
  if (g_ascii_strncasecmp (uri, "data:", 5) == 0)
    return plug_gltf_check_size (n_loaded + strlen (uri), error) ? decode_data (uri, error) : NULL;

  g_autofree char *path = plug_gltf_uri_resolve (uri, folder, error);
  GBytes *bytes = path != NULL ? plug_gltf_read_file (path, n_loaded, error) : NULL;

  if (path != NULL && bytes == NULL)
    g_prefix_error (error, "%s: ", plug_excerpt (uri, -1).text);
  return bytes;
}

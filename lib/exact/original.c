#include "exact/original.h"

#include "base/error.h"
#include "base/limits.h"
#include "plm/messages.h"
#include "plug.pb-c.h"

#define VERSION 1

static void
free_message (Plug__Original *message)
{
  plug__original__free_unpacked (message, NULL);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Plug__Original, free_message)

PlugOriginal *
plug_original_new (void)
{
  PlugOriginal *original = g_new0 (PlugOriginal, 1);

  original->options = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
  return original;
}

void
plug_original_free (PlugOriginal *original)
{
  g_free (original->name);
  g_free (original->format);
  g_hash_table_unref (original->options);
  g_bytes_unref (original->lz4_header);
  g_free (original);
}

static ProtobufCBinaryData
binary (gconstpointer data, gsize size)
{
  return (ProtobufCBinaryData){ size, (guint8 *) data };
}

GBytes *
plug_original_to_record (const PlugOriginal *original)
{
  g_autoptr (GList) names =
      g_list_sort (g_hash_table_get_keys (original->options), (GCompareFunc) strcmp);
  guint n_options = g_hash_table_size (original->options);
  g_autofree Plug__Original__Option *options = g_new (Plug__Original__Option, n_options);
  g_autofree Plug__Original__Option **pointers = g_new (Plug__Original__Option *, n_options);
  Plug__Original message = PLUG__ORIGINAL__INIT;

  message.options = pointers;
  for (const GList *name = names; name != NULL; name = name->next) {
    Plug__Original__Option *option = &options[message.n_options];

    plug__original__option__init (option);
    option->name = name->data;
    option->value = g_hash_table_lookup (original->options, name->data);
    pointers[message.n_options++] = option;
  }
  message.has_name = original->name != NULL;
  message.name = binary (original->name, message.has_name ? strlen (original->name) : 0);
  message.format = original->format;
  message.has_size = message.has_sha256 = TRUE;
  message.size = original->content.size;
  message.sha256 = binary (original->content.sha256, PLUG_SHA256_SIZE);
  message.has_modified = message.has_mode = original->has_status;
  message.modified = original->modified;
  message.mode = original->mode;
  if (original->lz4_header != NULL) {
    message.has_lz4_header = message.has_file_size = message.has_file_sha256 = TRUE;
    message.lz4_header = binary (
        g_bytes_get_data (original->lz4_header, NULL), g_bytes_get_size (original->lz4_header));
    message.file_size = original->file.size;
    message.file_sha256 = binary (original->file.sha256, PLUG_SHA256_SIZE);
  }

  g_autoptr (GBytes) packed = plug_plm_pack_message (&message.base);

  return plug_plm_sample_new (PLUG_NO_TIME, PLUG_PLM_URL (PLUG_PLM_TYPE_ORIGINAL),
      g_bytes_get_data (packed, NULL), g_bytes_get_size (packed));
}

static gboolean
read_digest (guint64 size, ProtobufCBinaryData sha256, PlugDigest *digest)
{
  if (sha256.len != PLUG_SHA256_SIZE || size > G_MAXINT64)
    return FALSE;
  digest->size = size;
  memcpy (digest->sha256, sha256.data, PLUG_SHA256_SIZE);
  return TRUE;
}

PlugOriginal *
plug_original_parse (const PlugPlmSample *sample, GError **error)
{
  gsize size = plug_cursor_left (&sample->payload);
  g_autoptr (Plug__Original) message = size <= PLUG_MAX_ORIGINAL_SIZE
      ? plug__original__unpack (NULL, size, sample->payload.at)
      : NULL;
  g_autoptr (PlugOriginal) original = plug_original_new ();

  if (message != NULL && message->version > VERSION)
    return plug_fail_null (error, PLUG_ERROR_UNSUPPORTED,
        "it stores a file in version %u of the exact format, which needs a later Plug",
        message->version);
  if (message == NULL || !read_digest (message->size, message->sha256, &original->content) ||
      (message->has_lz4_header &&
          !read_digest (message->file_size, message->file_sha256, &original->file)))
    return plug_fail_null (
        error, PLUG_ERROR_INVALID, "the description of the stored file is malformed");

  if (message->has_lz4_header)
    original->lz4_header = g_bytes_new (message->lz4_header.data, message->lz4_header.len);
  else
    original->file = original->content;
  if (message->name.len > 0 && memchr (message->name.data, 0, message->name.len) == NULL)
    original->name = g_strndup ((const char *) message->name.data, message->name.len);
  if (message->format != NULL)
    original->format = g_utf8_make_valid (message->format, -1);
  for (gsize i = 0; i < message->n_options; i++) {
    const Plug__Original__Option *option = message->options[i];

    if (option->name != NULL && option->value != NULL)
      g_hash_table_insert (original->options, g_utf8_make_valid (option->name, -1),
          g_utf8_make_valid (option->value, -1));
  }
  original->has_status = message->has_modified && message->has_mode;
  original->modified = message->modified;
  original->mode = message->mode;
  return g_steal_pointer (&original);
}

#include "take/take.h"

#include "base/containers.h"
#include "formats/open.h"
#include "take/import.h"

void
plug_take_prefix_error (const PlugTake *take, GError **error)
{
  if (take->name != NULL)
    g_prefix_error (error, "%s: ", take->name);
}

/* Takes @input. What no probe knows may yet be a .plm whose top is damaged. */
static PlugSource *
open_source (PlugPlmInput *input, const char *path, GArray *messages, GError **error)
{
  const PlugFormat *plm = plug_format_find ("plm");
  const PlugFormat *format = NULL;

  if (!plug_format_detect (input, path, NULL, &format, NULL, error)) {
    plug_plm_input_clear (input);
    return NULL;
  }
  if (format != NULL && format != plm) {
    g_autofree char *name = plug_path_dup_stream_name (path != NULL ? path : format->name);
    g_autoptr (PlugSource) other = plug_source_open (format, input, name, NULL, error);
    g_autoptr (GBytes) bytes = other != NULL ? plug_take_import (other, messages, error) : NULL;

    if (bytes == NULL)
      return NULL;
    plug_plm_input_init_bytes (input, bytes);
  }
  return plug_source_open (plm, input, NULL, NULL, error);
}

static void
add_warnings (PlugTake *take, const GPtrArray *faults)
{
  PLUG_FOR_POINTERS (const char, fault, faults)
    plug_messages_add (take->messages, fault, TRUE);
}

/* @input is NULL if @error says why the file did not open. @path may be NULL. */
static PlugTake *
take_new (PlugPlmInput *input, const char *path, GError **error)
{
  g_autoptr (PlugTake) take = g_atomic_rc_box_new0 (PlugTake);

  take->name = path != NULL ? g_filename_display_name (path) : NULL;
  take->messages = plug_messages_new ();
  take->source = input != NULL ? open_source (input, path, take->messages, error) : NULL;
  if (take->source == NULL ||
      !plug_source_measure (take->source, plug_messages_add, take->messages, error)) {
    plug_take_prefix_error (take, error);
    return NULL;
  }
  if (take->source->plm != NULL && take->source->exact != NULL)
    add_warnings (take, take->source->exact->faults);
  if (take->source->plm != NULL)
    add_warnings (take, take->source->plm->faults);
  return g_steal_pointer (&take);
}

PlugTake *
plug_take_open (const char *path, GError **error)
{
  g_return_val_if_fail (path != NULL, NULL);

  PlugPlmInput input;

  return take_new (plug_input_init_file (&input, path, error) ? &input : NULL, path, error);
}

PlugTake *
plug_take_open_memory (const void *data, gsize size, GError **error)
{
  g_return_val_if_fail (data != NULL || size == 0, NULL);

  g_autoptr (GBytes) bytes = g_bytes_new_static (data, size);
  PlugPlmInput input;

  plug_plm_input_init_bytes (&input, bytes);
  return take_new (&input, NULL, error);
}

PlugTake *
plug_take_ref (PlugTake *take)
{
  g_return_val_if_fail (take != NULL, NULL);

  return g_atomic_rc_box_acquire (take);
}

static void
take_clear (gpointer data)
{
  PlugTake *take = data;

  g_clear_pointer (&take->source, plug_source_free);
  g_array_unref (take->messages);
  g_free (take->name);
}

void
plug_take_unref (PlugTake *take)
{
  g_return_if_fail (take != NULL);

  g_atomic_rc_box_release_full (take, take_clear);
}

int
plug_take_get_n_messages (const PlugTake *take)
{
  g_return_val_if_fail (take != NULL, 0);

  return (int) take->messages->len;
}

const char *
plug_take_get_message (const PlugTake *take, int message, gboolean *is_warning)
{
  g_return_val_if_fail (message >= 0 && message < plug_take_get_n_messages (take), NULL);

  PlugMessage found = g_array_index (take->messages, PlugMessage, message);

  if (is_warning != NULL)
    *is_warning = found.is_warning;
  return found.text;
}

gint64
plug_take_get_duration (const PlugTake *take)
{
  g_return_val_if_fail (take != NULL, 0);

  guint64 duration = 0;

  PLUG_FOR_POINTERS (const PlugSourceStream, stream, take->source->streams)
    duration = MAX (duration, stream->end);
  return (gint64) duration;
}

int
plug_take_get_n_streams (const PlugTake *take)
{
  g_return_val_if_fail (take != NULL, 0);

  return (int) take->source->streams->len;
}

const char *
plug_take_get_stream_name (const PlugTake *take, int stream)
{
  g_return_val_if_fail (stream >= 0 && stream < plug_take_get_n_streams (take), NULL);

  return ((const PlugSourceStream *) take->source->streams->pdata[stream])->name;
}

PlugHeader *
plug_take_get_stream_header (const PlugTake *take, int stream)
{
  g_return_val_if_fail (stream >= 0 && stream < plug_take_get_n_streams (take), NULL);

  return ((const PlugSourceStream *) take->source->streams->pdata[stream])->header;
}

int
plug_take_find_stream (const PlugTake *take, const char *name)
{
  for (int i = 0; i < plug_take_get_n_streams (take); i++) {
    if (name != NULL ? g_str_equal (plug_take_get_stream_name (take, i), name)
                     : plug_take_get_stream_header (take, i) != NULL)
      return i;
  }
  return PLUG_NONE;
}

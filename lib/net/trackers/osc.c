#include "net/trackers/osc.h"

#define BUNDLE "#bundle"
#define TIME_TAG_SIZE 8
#define MAX_NESTING 16

static guint64
padded (guint64 size)
{
  return (size + 3) / 4 * 4;
}

static const char *
take_string (PlugCursor *cursor)
{
  gsize length = strnlen ((const char *) cursor->at, plug_cursor_left (cursor));

  return (const char *) plug_cursor_take (cursor, padded (length + 1));
}

static gboolean
has_its_arguments (PlugOscMessage message)
{
  for (const char *type = message.types; *type != '\0' && !message.arguments.failed; type++) {
    if (strchr ("ifcrm", *type) != NULL)
      plug_cursor_take (&message.arguments, 4);
    else if (strchr ("hdt", *type) != NULL)
      plug_cursor_take (&message.arguments, 8);
    else if (strchr ("sS", *type) != NULL)
      take_string (&message.arguments);
    else if (*type == 'b')
      plug_cursor_take (&message.arguments, padded (plug_cursor_be32 (&message.arguments)));
    else if (strchr ("TFNI[]", *type) == NULL)
      return FALSE;
  }
  return !message.arguments.failed;
}

static gboolean
walk_message (PlugCursor cursor, PlugOscFunc visit, gpointer user_data)
{
  const char *address = take_string (&cursor);
  /* Early senders leave out the types of a message that has no arguments. */
  const char *types = plug_cursor_left (&cursor) > 0 ? take_string (&cursor) : ",";

  if (address == NULL || types == NULL || address[0] != '/' || types[0] != ',')
    return FALSE;

  PlugOscMessage message = { address, types + 1, cursor };

  if (!has_its_arguments (message))
    return FALSE;
  visit (&message, user_data);
  return TRUE;
}

static gboolean
walk (PlugCursor cursor, guint depth, PlugOscFunc visit, gpointer user_data)
{
  gsize size = plug_cursor_left (&cursor);

  if (size % 4 != 0 || depth > MAX_NESTING)
    return FALSE;
  if (size < sizeof BUNDLE || memcmp (cursor.at, BUNDLE, sizeof BUNDLE) != 0)
    return walk_message (cursor, visit, user_data);

  plug_cursor_take (&cursor, sizeof BUNDLE + TIME_TAG_SIZE);
  while (plug_cursor_left (&cursor) > 0) {
    guint32 element_size = plug_cursor_be32 (&cursor);
    const guint8 *element = plug_cursor_take (&cursor, element_size);

    if (element == NULL || !walk (plug_cursor (element, element_size), depth + 1, visit, user_data))
      return FALSE;
  }
  return !cursor.failed;
}

gboolean
plug_osc_walk (const guint8 *data, gsize size, PlugOscFunc visit, gpointer user_data)
{
  return walk (plug_cursor (data, size), 0, visit, user_data);
}

const char *
plug_osc_take_string (PlugOscMessage *message)
{
  if (*message->types != 's')
    return NULL;
  message->types++;
  return take_string (&message->arguments);
}

gboolean
plug_osc_take_floats (PlugOscMessage *message, float *values, guint n_values)
{
  if (strspn (message->types, "f") < n_values)
    return FALSE;
  message->types += n_values;
  for (guint i = 0; i < n_values; i++)
    values[i] = plug_cursor_be_float (&message->arguments);
  return TRUE;
}

void
plug_osc_start_bundle (GByteArray *out)
{
  g_byte_array_set_size (out, 0);
  plug_osc_append_string (out, BUNDLE);
  plug_append_be32 (out, 0);
  plug_append_be32 (out, 1);
}

void
plug_osc_append_string (GByteArray *out, const char *text)
{
  static const guint8 zeros[4];
  guint length = (guint) strlen (text);

  g_byte_array_append (out, (const guint8 *) text, length);
  g_byte_array_append (out, zeros, 4 - length % 4);
}

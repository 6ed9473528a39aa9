#include "net/trackers/osc.h"

#include <float.h>
#include <math.h>

#define BUNDLE "#bundle"
#define TIME_TAG_SIZE 8
#define MAX_NESTING 16

static guint64
padded (guint64 size)
{
  return (size + 3) / 4 * 4;
}

static const char *
parse_string (PlugCursor *cursor)
{
  gsize length = strnlen ((const char *) cursor->at, plug_cursor_left (cursor));

  return (const char *) plug_cursor_read (cursor, padded (length + 1));
}

static gboolean
has_its_arguments (PlugOscMessage message)
{
  for (const char *type = message.types; *type != '\0' && !message.arguments.failed; type++) {
    if (strchr ("ifcrm", *type) != NULL)
      plug_cursor_read (&message.arguments, 4);
    else if (strchr ("hdt", *type) != NULL)
      plug_cursor_read (&message.arguments, 8);
    else if (strchr ("sS", *type) != NULL)
      parse_string (&message.arguments);
    else if (*type == 'b')
      plug_cursor_read (&message.arguments, padded (plug_cursor_be (&message.arguments, 4)));
    else if (strchr ("TFNI[]", *type) == NULL)
      return FALSE;
  }
  return !message.arguments.failed;
}

static gboolean
walk_message (PlugCursor cursor, PlugOscFunc visit, gpointer user_data)
{
  const char *address = parse_string (&cursor);
  /* Early senders leave out the types of a message that has no arguments. */
  const char *types = plug_cursor_left (&cursor) > 0 ? parse_string (&cursor) : ",";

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

  plug_cursor_read (&cursor, sizeof BUNDLE + TIME_TAG_SIZE);
  while (plug_cursor_left (&cursor) > 0) {
    guint32 element_size = plug_cursor_be (&cursor, 4);
    const guint8 *element = plug_cursor_read (&cursor, element_size);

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
plug_osc_read_string (PlugOscMessage *message)
{
  if (*message->types != 's' && *message->types != 'S')
    return NULL;
  message->types++;
  return parse_string (&message->arguments);
}

gboolean
plug_osc_read_number (PlugOscMessage *message, double *value)
{
  guint64 bits;

  switch (*message->types) {
    case 'f':
      *value = plug_float_from_bits (plug_cursor_be (&message->arguments, 4));
      break;
    case 'i':
      *value = (gint32) plug_cursor_be (&message->arguments, 4);
      break;
    case 'h':
      *value = (double) (gint64) plug_cursor_be (&message->arguments, 8);
      break;
    case 'd':
      bits = plug_cursor_be (&message->arguments, 8);
      memcpy (value, &bits, sizeof bits);
      break;
    case 'T':
    case 'F':
      *value = *message->types == 'T';
      break;
    default:
      return FALSE;
  }
  message->types++;
  return TRUE;
}

gboolean
plug_osc_read_floats (PlugOscMessage *message, float *values, guint n_values)
{
  for (guint i = 0; i < n_values; i++) {
    double value;

    if (!plug_osc_read_number (message, &value))
      return FALSE;
    values[i] = (float) (fabs (value) > FLT_MAX ? copysign (INFINITY, value) : value);
  }
  return TRUE;
}

void
plug_osc_start_bundle (GByteArray *out)
{
  g_byte_array_set_size (out, 0);
  plug_osc_append_string (out, BUNDLE);
  plug_append_be (out, 0, 4);
  plug_append_be (out, 1, 4);
}

void
plug_osc_append_string (GByteArray *out, const char *text)
{
  static const guint8 zeros[4];
  guint length = (guint) strlen (text);

  g_byte_array_append (out, (const guint8 *) text, length);
  g_byte_array_append (out, zeros, 4 - length % 4);
}

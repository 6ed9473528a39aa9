#include "net/squeeze.h"

#include "base/wire.h"
#include "model/names.h"

#define ZLIB_CONST
#include <zlib.h>

/* Negative, for a stream with no zlib header. */
#define WINDOW_BITS (-15)

/* The dictionary is part of the format, and cannot change. These are the bones of Mixamo's and
 * Unity's humanoids. */
static const char *const middle_bones[] = { "Root", "Hips", "Spine", "Spine1", "Spine2", "Chest",
  "UpperChest", "Neck", "Head", "Jaw", "mixamorig:", NULL };
static const char *const side_bones[] = { "Eye", "UpperArm", "LowerArm", "UpperLeg", "LowerLeg",
  "Toes", "ThumbProximal", "IndexIntermediate", "LittleDistal", "HandThumb1", "HandIndex1",
  "HandMiddle1", "HandRing1", "HandPinky1", "Shoulder", "Arm", "ForeArm", "Hand", "UpLeg", "Leg",
  "Foot", "ToeBase", NULL };
static const char *const metadata_keys[] = { "timecode", "bvh.channels", "bvh.frame-time", "unit",
  NULL };

/* An end site; translations and rotations of successive nodes; the setup of the delta codec. */
static const char ending[] = "_End\x1a\x0c\0\0\0\0\0\0\0\0"
                             "\x32\x04\x08\x02\x18\x02\x32\x04\x08\x02\x18\x00"
                             "\x32\x04\x08\x03\x18\x00\x32\x04\x08\x03\x18\x02"
                             "\x32\x04\x08\x03\x18\x04\x5a\x01\x01";

static void
append_text (GByteArray *out, const char *text)
{
  g_byte_array_append (out, (const guint8 *) text, (guint) strlen (text));
}

/* Each name as it is in a header: the first field of a message, whose other fields usually take
 * @n_more bytes. */
static void
append_names (GByteArray *out, const char *tags, guint n_more, const char *prefix,
    const char *const *names, const char *after)
{
  for (guint i = 0; names[i] != NULL; i++) {
    gsize length = strlen (prefix) + strlen (names[i]);

    plug_append_u8 (out, (guint8) tags[0]);
    plug_append_varint (out, 2 + length + n_more);
    plug_append_u8 (out, (guint8) tags[1]);
    plug_append_varint (out, length);
    append_text (out, prefix);
    append_text (out, names[i]);
    append_text (out, after);
  }
}

static GByteArray *
make_dictionary (void)
{
  GByteArray *out = g_byte_array_new ();

  append_names (out, "\x32\x12", 0, "", plug_face_names, "");
  append_names (out, "\x2a\x0a", 14, "", middle_bones, "\x1a\x0c");
  append_names (out, "\x2a\x0a", 14, "Left", side_bones, "\x1a\x0c");
  append_names (out, "\x2a\x0a", 14, "Right", side_bones, "\x1a\x0c");
  append_names (out, "\x42\x0a", 5, "", metadata_keys, "\x12");
  return g_byte_array_append (out, (const guint8 *) ending, sizeof ending - 1);
}

GBytes *
plug_squeeze (const guint8 *data, gsize size)
{
  g_autoptr (GByteArray) dictionary = make_dictionary ();
  z_stream stream = { .next_in = data, .avail_in = (uInt) size };

  if (deflateInit2 (&stream, Z_BEST_COMPRESSION, Z_DEFLATED, WINDOW_BITS, 8, Z_DEFAULT_STRATEGY) !=
      Z_OK)
    g_error ("zlib has no memory");
  deflateSetDictionary (&stream, dictionary->data, dictionary->len);
  stream.avail_out = (uInt) deflateBound (&stream, size);

  guint8 *out = stream.next_out = g_malloc (stream.avail_out);

  deflate (&stream, Z_FINISH);

  GBytes *squeezed = g_bytes_new_take (out, stream.total_out);

  deflateEnd (&stream);
  return squeezed;
}

GBytes *
plug_unsqueeze (const guint8 *data, gsize size, gsize limit)
{
  g_autoptr (GByteArray) dictionary = make_dictionary ();
  g_autoptr (GByteArray) out = g_byte_array_new ();
  z_stream stream = { .next_in = data, .avail_in = (uInt) size };
  int result = inflateInit2 (&stream, WINDOW_BITS);

  if (result == Z_OK)
    result = inflateSetDictionary (&stream, dictionary->data, dictionary->len);
  while (result == Z_OK && out->len <= limit) {
    guint8 piece[16384];

    stream.next_out = piece;
    stream.avail_out = sizeof piece;
    result = inflate (&stream, Z_NO_FLUSH);
    g_byte_array_append (out, piece, (guint) sizeof piece - stream.avail_out);
  }
  inflateEnd (&stream);

  if (result != Z_STREAM_END || out->len > limit)
    return NULL;
  return g_byte_array_free_to_bytes (g_steal_pointer (&out));
}

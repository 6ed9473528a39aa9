#include "net/header-deflate.h"

#include "base/deflate.h"
#include "base/wire.h"
#include "codec/header/face-names.h"

/* The dictionary is part of the format and can never change, so it has its own copy of the bones of
 * Mixamo's and Unity's humanoids. */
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

  append_names (out, "\x32\x12", 0, "", plug_frozen_face_names, "");
  append_names (out, "\x2a\x0a", 14, "", middle_bones, "\x1a\x0c");
  append_names (out, "\x2a\x0a", 14, "Left", side_bones, "\x1a\x0c");
  append_names (out, "\x2a\x0a", 14, "Right", side_bones, "\x1a\x0c");
  append_names (out, "\x42\x0a", 5, "", metadata_keys, "\x12");
  return g_byte_array_append (out, (const guint8 *) ending, sizeof ending - 1);
}

GBytes *
plug_header_deflate (const guint8 *data, gsize size)
{
  g_autoptr (GByteArray) dictionary = make_dictionary ();

  return plug_deflate (data, size, dictionary);
}

GBytes *
plug_header_inflate (const guint8 *data, gsize size, gsize limit)
{
  g_autoptr (GByteArray) dictionary = make_dictionary ();

  return plug_inflate (data, size, dictionary, limit, NULL);
}

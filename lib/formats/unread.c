#include "formats/unread.h"

#include <string.h>

#define BYTES(text) text, sizeof (text) - 1

typedef struct {
  const char *description;
  const char *mark;
  gsize size;
  gsize max_offset; /* how far into the file the mark may begin */
} Signature;

static const Signature signatures[] = {
  { "a COLLADA file", BYTES ("<COLLADA"), 1024 },
  { "a USD file", BYTES ("PXR-USDC"), 0 },
  { "a USD file", BYTES ("#usda "), 0 },
  { "an Alembic file", BYTES ("Ogawa"), 0 },
  { "a Blender file", BYTES ("BLENDER"), 0 },
  { "an Acclaim motion (AMC) file", BYTES (":FULLY-SPECIFIED"), 1024 },
  { "an Acclaim skeleton (ASF) file", BYTES ("\n:bonedata"), 4096 },
  { "an HTR file", BYTES ("[SegmentNames&Hierarchy]"), 4096 },
  { "a MikuMikuDance motion (VMD) file", BYTES ("Vocaloid Motion Data"), 0 },
  { "an Xsens MVNX file", BYTES ("<mvnx"), 1024 },
  { "a Unity asset", BYTES ("%TAG !u! tag:unity3d.com"), 16 },
  { "a NumPy file", BYTES ("\x93NUMPY"), 128 },
  { "an HDF5 file", BYTES ("\x89HDF\r\n"), 0 },
  { "a MATLAB file", BYTES ("MATLAB 5.0 MAT-file"), 0 },
  { "an Excel or Office file", BYTES ("[Content_Types].xml"), 30 },
  { "an Excel or Office file", BYTES ("\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"), 0 },
};

/* Its first byte is the 512-byte block of its parameters, whose fourth byte names a processor. */
static gboolean
is_c3d (const guint8 *data, gsize size)
{
  gsize processor = size >= 2 && data[0] >= 2 ? (gsize) (data[0] - 1) * 512 + 3 : size;

  return processor < size && data[1] == 0x50 && data[processor] >= 84 && data[processor] <= 86 &&
      memchr (data, 0, 512) != NULL;
}

const char *
plug_format_name_unread (const guint8 *data, gsize size)
{
  for (guint i = 0; i < G_N_ELEMENTS (signatures); i++) {
    const Signature *signature = &signatures[i];
    gsize span = MIN (size, signature->max_offset + signature->size);

    if (memmem (data, span, signature->mark, signature->size) != NULL)
      return signature->description;
  }
  return is_c3d (data, size) ? "a C3D file" : NULL;
}

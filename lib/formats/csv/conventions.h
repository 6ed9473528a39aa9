/* What the reader and the writer of CSV agree on. */
#pragma once

#include "model/header.h"
#include "model/names.h"

/* Keys of metadata. The second is the count's heading if not the usual, and empty if it had none.
 */
#define PLUG_CSV_DIALECT "csv"
#define PLUG_CSV_COUNT "csv.count"

#define PLUG_CSV_LIVE_LINK_NAME "livelink"
#define PLUG_CSV_USUAL_COUNT "BlendShapeCount"

/* An empty cell is this particular NaN, so that it comes back empty and "nan" comes back "nan". */
#define PLUG_CSV_EMPTY_BITS 0x7fc00001u

/* The columns of a node are NODE.tx, NODE.ty and so on. */
#define PLUG_CSV_COMPONENTS "xyzw"

static inline char
plug_csv_kind_letter (PlugKind kind)
{
  return plug_kind_name (kind)[0];
}

static inline const char *
plug_csv_swap_left_right (const char *name)
{
  int index = plug_face_find (name);
  guint other = index >= 0 ? plug_face_swap_left_right ((guint) index) : 0;

  return index >= 0 && other != (guint) index ? plug_face_names[other] : name;
}

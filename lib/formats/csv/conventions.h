/* What the reader and the writer of CSV agree on. */
#pragma once

#include "base/units.h"
#include "model/header.h"

/* Keys of metadata. */
#define PLUG_CSV_DIALECT "csv"
/* The heading of Live Link Face's count, if it is not the usual one; empty if there is no count. */
#define PLUG_CSV_COUNT "csv.count"
/* For a table with blank rows: its rate, and how long the longest lasts, as "30/1 0.0667". */
#define PLUG_CSV_BLANK_ROWS "csv.blank-rows"
#define PLUG_CSV_NOTES "csv.notes"
/* The source's own heading for its times, if that is not the one that Plug writes. */
#define PLUG_CSV_TIME_COLUMN "time-column"
#define PLUG_CSV_TIME_UNIT "time-unit"
/* With a property's name after it: the text for its values 0, 1, 2..., as a row of CSV. */
#define PLUG_CSV_LABELS_PREFIX "labels/"
/* Likewise: the width to which its whole numbers are padded with zeros. */
#define PLUG_CSV_DIGITS_PREFIX "digits/"
#define PLUG_CSV_MAX_DIGITS 255

#define PLUG_CSV_LIVE_LINK_NAME "livelink"
#define PLUG_CSV_USUAL_COUNT "BlendShapeCount"
#define PLUG_CSV_TIME_HEADING "time"
#define PLUG_CSV_TIME_HEADING_WITH_UNIT "time (s)"
#define PLUG_CSV_TIMECODE_HEADING "Timecode"
#define PLUG_CSV_SUBJECT_SEPARATOR "."
#define PLUG_CSV_FRACTION "fraction"
#define PLUG_CSV_NOTHING_TO_SWAP "it has no JawLeft, JawRight, MouthLeft or MouthRight"

/* Whether a table that starts at @first is taken to be on the clock of its take. Any other is on
 * some other clock, and is moved to start at 0. */
static inline gboolean
plug_csv_is_take_time (gint64 first)
{
  return first >= 0 && first < 60 * PLUG_SECOND;
}

/* An empty cell is this particular NaN, so that it comes back empty and "nan" comes back "nan". */
#define PLUG_CSV_EMPTY_BITS 0x7fc00001u

/* The columns of a node are NODE.tx, NODE.ty and so on. */
#define PLUG_CSV_COMPONENTS "xyzw"

static inline char
plug_csv_kind_letter (PlugKind kind)
{
  return plug_kind_name (kind)[0];
}

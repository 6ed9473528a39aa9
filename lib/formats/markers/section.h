/* One stream as a table that is being written: its columns, and what a dialect needs to put
 * headings over them. */
#pragma once

#include "model/header.h"

typedef struct _PlugMarkerSection PlugMarkerSection;

/* How a dialect is written. */
typedef struct {
  char delimiter;
  const char *notes_key;  /* the metadata that goes above the first headings */
  int first_frame;        /* the number of the frame at time 0 */
  gboolean has_seconds;   /* in the second column, which otherwise counts sub-frames */
  gboolean scalars_first; /* whether an object's scalars come ahead of its pose */
  void (*append_headings) (GString *text, const PlugMarkerSection *section);
} PlugMarkerLayout;

/* What a column holds. */
typedef struct {
  const PlugProperty *property;
  const PlugNode *node; /* or NULL */
  guint part;           /* of a translation or rotation */
  char *object;         /* the marker, body or device */
  char *label;          /* of a scalar */
  guint object_number;  /* from 1. Neighbours may have the same name. */
  gboolean begins_object;
} PlugMarkerField;

struct _PlugMarkerSection {
  const PlugMarkerLayout *layout;
  const char *file_name;
  const char *title;     /* NULL if it is the file's only section */
  const char *unit;      /* of positions, as "mm" */
  const char *long_unit; /* as "Millimeters" */
  const PlugHeader *header;
  GArray *fields; /* of PlugMarkerField: the columns after the two that give the time */
  double rate;
  gint64 origin; /* the table's clock at the start of the take, in nanoseconds */
  guint n_rows;
};

/* Returns a PlugMarkerField for each column, in the order that @layout has them. */
GArray *plug_marker_list_fields (const PlugHeader *header, const PlugMarkerLayout *layout);

static inline char
plug_marker_field_axis (const PlugMarkerField *field)
{
  return "XYZW"[field->part];
}

gboolean plug_marker_has_only_positions (const PlugHeader *header);

/* Appends a delimiter and then @cell, which may be NULL. */
void plug_marker_append_cell (GString *text, const PlugMarkerSection *section, const char *cell);

/* The cell over @field in one row of headings, or NULL if it is empty. */
typedef char *(*PlugMarkerCellFunc) (
    const PlugMarkerSection *section, const PlugMarkerField *field);

/* Appends a row of headings. @start is its first two cells. */
void plug_marker_append_heading (GString *text, const PlugMarkerSection *section, const char *start,
    PlugMarkerCellFunc dup_cell);

/* A PlugMarkerCellFunc that names each object over its first column. */
char *plug_marker_dup_name_once (const PlugMarkerSection *section, const PlugMarkerField *field);

/* Joins streams on one timeline into one. docs/faces.md says when its frames come.
 *
 * Inputs may come in any order and run any distance ahead of each other. After adding to one, call
 * plug_merger_next() until it returns FALSE. Times are nanoseconds, and may be negative. */
#pragma once

#include "model/header.h"

#define PLUG_MERGE_NO_DEADLINE G_MININT64
#define PLUG_MERGE_NEVER G_MAXINT64

typedef struct _PlugMerger PlugMerger;
typedef struct _PlugMergeInput PlugMergeInput;

/* A frame or gap that comes out. It is valid until the next call on its merger. */
typedef struct {
  gint64 time;
  gint64 duration;     /* 0 if it is unknown */
  PlugHeader *header;  /* for a gap, NULL if no input has one */
  const float *values; /* NULL for a gap */
} PlugMerged;

PlugMerger *plug_merger_new (void);
void plug_merger_free (PlugMerger *merger);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PlugMerger, plug_merger_free)

/* An input belongs to its merger. */
PlugMergeInput *plug_merger_add_input (PlugMerger *merger);
void plug_merger_remove_input (PlugMerger *merger, PlugMergeInput *input);

/* Sets the header of the frames that follow. */
void plug_merge_input_set_header (PlugMergeInput *input, PlugHeader *header);
/* Fails only if too much is waiting for other inputs. A @duration of 0 is unknown. */
gboolean plug_merge_input_add_frame (
    PlugMergeInput *input, gint64 time, gint64 duration, const float *values, GError **error);
/* A gap lasts until the next frame. @duration is how much of it is known. */
void plug_merge_input_add_gap (PlugMergeInput *input, gint64 time, gint64 duration);
/* Says that nothing will come ahead of @time. */
void plug_merge_input_advance (PlugMergeInput *input, gint64 time);
/* An input that has ended is not waited for, until it resumes or more is added. */
void plug_merge_input_end (PlugMergeInput *input);
void plug_merge_input_resume (PlugMergeInput *input);
/* Drops all but the header, as after a seek. */
void plug_merge_input_reset (PlugMergeInput *input);

/* The bytes that it holds. */
gsize plug_merge_input_get_size (const PlugMergeInput *input);

/* Lets the output start again at any time, as after a seek. */
void plug_merger_restart (PlugMerger *merger);

/* FALSE if more input is needed, or with @error set if the headers cannot be joined. Whatever is
 * due by @deadline comes out without waiting. */
gboolean plug_merger_next (PlugMerger *merger, gint64 deadline, PlugMerged *out, GError **error);

/* The time of the first thing that is held, or PLUG_MERGE_NEVER. */
gint64 plug_merger_get_waiting_time (const PlugMerger *merger);
/* Whether that is waiting for @input. */
gboolean plug_merger_awaits (const PlugMerger *merger, const PlugMergeInput *input);

/* A time ahead of which nothing more will come out, unless an input is late for its deadline. */
gint64 plug_merger_get_position (const PlugMerger *merger);

/* Whether, in the last header, a body's weights gave way to a face's. */
gboolean plug_merger_has_yielded_face (const PlugMerger *merger);

/* Whether every input has a header or has ended. */
gboolean plug_merger_has_all_headers (const PlugMerger *merger);
/* The header for the inputs as they are now. NULL if none has one, or with @error set. */
PlugHeader *plug_merger_get_header (PlugMerger *merger, GError **error);

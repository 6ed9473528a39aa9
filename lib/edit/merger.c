#include "edit/merger.h"

#include "base/containers.h"
#include "base/error.h"
#include "edit/join.h"
#include "model/frame.h"
#include "model/resample.h"

#include <string.h>

/* An input that says it has nothing yet is waited for until another holds this much. Waiting gives
 * its next frame, to interpolate towards or to hold ahead of its start. */
#define PATIENCE_SIZE (64 << 20)
#define MAX_SIZE (1 << 30)

/* An input with no nominal rate is timed by a running mean over about this many frames. It counts
 * as a little slower than that, so that jitter does not make it outrun an input of equal rate. */
#define MEAN_LENGTH 16
#define JITTER_MARGIN 1.1

/* A faster input that pauses for this many of a slower one's frames lets those through. */
#define PAUSE_LENGTH 1.5

typedef enum {
  ITEM_FRAME,
  ITEM_GAP,
  ITEM_END
} ItemKind;

typedef struct {
  ItemKind kind;
  gint64 time, duration;
  PlugHeader *header; /* of a frame */
  float values[];
} Item;

struct _PlugMergeInput {
  PlugHeader *header; /* of what is added next, or NULL */
  GQueue items;
  gsize size;
  gint64 position; /* nothing more is expected ahead of this */
  gint64 end;      /* of the last frame or gap */
  gboolean has_ended;

  Item *held;         /* the last frame that was taken from @items, or NULL */
  const Item *first;  /* until then, the first frame among them, or NULL */
  gboolean is_active; /* no gap or end has been taken since @held */
  gboolean is_fresh;  /* @held was taken in this step */
  double mean_interval;
};

struct _PlugMerger {
  GPtrArray *inputs;
  GPtrArray *headers; /* scratch */
  PlugJoin *join;
  float *values;

  gint64 last_time;                 /* of the last frame that came out */
  const PlugMergeInput *last_input; /* which gave it that time */
  gint64 gap_start;                 /* of what has yet to come out of a gap, or NEVER */
  gboolean is_gap_new;
};

static gsize
get_item_size (const PlugHeader *header)
{
  return sizeof (Item) + (header != NULL ? header->n_values * sizeof (float) : 0);
}

static void
free_item (gpointer data)
{
  Item *item = data;

  g_clear_pointer (&item->header, plug_header_unref);
  g_free (item);
}

void
plug_merge_input_reset (PlugMergeInput *input)
{
  g_queue_clear_full (&input->items, free_item);
  g_clear_pointer (&input->held, free_item);
  *input = (PlugMergeInput){ .header = input->header, .position = G_MININT64, .end = G_MININT64 };
}

static void
free_input (gpointer data)
{
  PlugMergeInput *input = data;

  plug_merge_input_reset (input);
  g_clear_pointer (&input->header, plug_header_unref);
  g_free (input);
}

PlugMerger *
plug_merger_new (void)
{
  PlugMerger *merger = g_new0 (PlugMerger, 1);

  merger->inputs = g_ptr_array_new_with_free_func (free_input);
  merger->headers = g_ptr_array_new ();
  plug_merger_restart (merger);
  return merger;
}

void
plug_merger_free (PlugMerger *merger)
{
  g_ptr_array_unref (merger->inputs);
  g_ptr_array_unref (merger->headers);
  g_clear_pointer (&merger->join, plug_join_free);
  g_free (merger->values);
  g_free (merger);
}

void
plug_merger_restart (PlugMerger *merger)
{
  merger->last_time = G_MININT64;
  merger->last_input = NULL;
  merger->gap_start = PLUG_MERGE_NEVER;
}

PlugMergeInput *
plug_merger_add_input (PlugMerger *merger)
{
  PlugMergeInput *input = g_new0 (PlugMergeInput, 1);

  plug_merge_input_reset (input);
  g_ptr_array_add (merger->inputs, input);
  return input;
}

void
plug_merger_remove_input (PlugMerger *merger, PlugMergeInput *input)
{
  if (merger->last_input == input)
    merger->last_input = NULL;
  g_ptr_array_remove (merger->inputs, input);
}

void
plug_merge_input_set_header (PlugMergeInput *input, PlugHeader *header)
{
  if (input->header != NULL && plug_header_equal (input->header, header))
    return;
  g_clear_pointer (&input->header, plug_header_unref);
  input->header = plug_header_ref (header);
}

static Item *
add_item (PlugMergeInput *input, ItemKind kind, gint64 time, gint64 duration)
{
  PlugHeader *header = kind == ITEM_FRAME ? plug_header_ref (input->header) : NULL;
  Item *item = g_malloc (get_item_size (header));

  *item = (Item){ kind, time, duration, header };
  g_queue_push_tail (&input->items, item);
  input->size += get_item_size (header);
  input->has_ended = kind == ITEM_END;
  input->end = time + duration;
  plug_merge_input_advance (input, kind == ITEM_GAP ? input->end : time);
  return item;
}

gboolean
plug_merge_input_add_frame (
    PlugMergeInput *input, gint64 time, gint64 duration, const float *values, GError **error)
{
  if (input->size > MAX_SIZE)
    return plug_fail (error, PLUG_ERROR_LIMIT,
        "the stream \"%s\" is further ahead of those that it is merged with than the limit of 1 "
        "GiB",
        input->header->name);

  Item *item = add_item (input, ITEM_FRAME, time, duration);

  memcpy (item->values, values, input->header->n_values * sizeof (float));
  if (input->held == NULL && input->first == NULL)
    input->first = item;
  return TRUE;
}

void
plug_merge_input_add_gap (PlugMergeInput *input, gint64 time, gint64 duration)
{
  add_item (input, ITEM_GAP, time, duration);
}

void
plug_merge_input_advance (PlugMergeInput *input, gint64 time)
{
  input->position = MAX (input->position, time);
}

void
plug_merge_input_end (PlugMergeInput *input)
{
  if (!input->has_ended && input->end != G_MININT64)
    add_item (input, ITEM_END, input->end, 0);
  input->has_ended = TRUE;
}

void
plug_merge_input_resume (PlugMergeInput *input)
{
  input->has_ended = FALSE;
}

gsize
plug_merge_input_get_size (const PlugMergeInput *input)
{
  return input->size;
}

static const Item *
peek (const PlugMergeInput *input)
{
  return input->items.head != NULL ? input->items.head->data : NULL;
}

/* The frame that an input shows when it is not between two, or NULL. */
static const Item *
get_shown (const PlugMergeInput *input)
{
  return input->held != NULL ? input->held : input->first;
}

/* The frame after the held one if nothing lies between them, or else NULL. */
static const Item *
get_following (const PlugMergeInput *input)
{
  const Item *next = peek (input);

  return input->is_active && next != NULL && next->kind == ITEM_FRAME ? next : NULL;
}

gint64
plug_merger_get_waiting_time (const PlugMerger *merger)
{
  gint64 time = PLUG_MERGE_NEVER;

  PLUG_FOR_POINTERS (const PlugMergeInput, input, merger->inputs) {
    if (peek (input) != NULL)
      time = MIN (time, peek (input)->time);
  }
  return time;
}

/* Whether enough of @input has come to give its values at @time. */
static gboolean
is_known (const PlugMerger *merger, const PlugMergeInput *input, gint64 time)
{
  if (input->has_ended || (peek (input) != NULL && get_shown (input) != NULL))
    return TRUE;
  if (peek (input) == NULL && input->position <= time + PLUG_RESAMPLE_SNAP)
    return FALSE;
  if (input->held != NULL && !input->is_active)
    return TRUE;
  PLUG_FOR_POINTERS (const PlugMergeInput, other, merger->inputs) {
    if (other->size > PATIENCE_SIZE)
      return TRUE;
  }
  return FALSE;
}

gboolean
plug_merger_awaits (const PlugMerger *merger, const PlugMergeInput *input)
{
  gint64 time = plug_merger_get_waiting_time (merger);

  return time != PLUG_MERGE_NEVER && !is_known (merger, input, time);
}

gint64
plug_merger_get_position (const PlugMerger *merger)
{
  gint64 time = MIN (plug_merger_get_waiting_time (merger), merger->gap_start);

  PLUG_FOR_POINTERS (const PlugMergeInput, input, merger->inputs) {
    if (!input->has_ended)
      time = MIN (time, input->position);
  }
  return time != PLUG_MERGE_NEVER ? MAX (time, merger->last_time) : merger->last_time;
}

gboolean
plug_merger_has_all_headers (const PlugMerger *merger)
{
  PLUG_FOR_POINTERS (const PlugMergeInput, input, merger->inputs) {
    if (input->header == NULL && !input->has_ended)
      return FALSE;
  }
  return TRUE;
}

gboolean
plug_merger_has_yielded_face (const PlugMerger *merger)
{
  return merger->join != NULL && merger->join->lead_yields_face;
}

PlugHeader *
plug_merger_get_header (PlugMerger *merger, GError **error)
{
  g_ptr_array_set_size (merger->headers, 0);
  PLUG_FOR_POINTERS (const PlugMergeInput, input, merger->inputs) {
    if (input->header != NULL)
      g_ptr_array_add (
          merger->headers, get_shown (input) != NULL ? get_shown (input)->header : input->header);
  }
  if (merger->headers->len == 0)
    return NULL;
  if (merger->join == NULL || !plug_join_is_of (merger->join, merger->headers)) {
    g_clear_pointer (&merger->join, plug_join_free);
    if ((merger->join = plug_join_new (merger->headers, error)) == NULL)
      return NULL;
    merger->values = g_renew (float, merger->values, merger->join->header->n_values + 1);
  }
  return merger->join->header;
}

/* The usual time between its frames. It is 0 until that is known, so that none is left out. */
static double
get_interval (const PlugMergeInput *input)
{
  const Item *shown = get_shown (input);

  if (shown != NULL && shown->header->rate_n != 0)
    return (double) plug_header_frame_duration (shown->header);
  return input->mean_interval * JITTER_MARGIN;
}

static void
take_item (PlugMerger *merger, PlugMergeInput *input)
{
  Item *item = g_queue_pop_head (&input->items);

  input->size -= get_item_size (item->header);
  if (item->kind != ITEM_FRAME) {
    gboolean is_any_active = input->is_active = FALSE;

    PLUG_FOR_POINTERS (const PlugMergeInput, other, merger->inputs)
      is_any_active |= other->is_active;
    if (!is_any_active && merger->gap_start == PLUG_MERGE_NEVER) {
      merger->gap_start = MAX (item->time, merger->last_time);
      merger->is_gap_new = item->kind == ITEM_GAP;
    }
    free_item (item);
    return;
  }
  if (input->is_active)
    input->mean_interval += ((double) (item->time - input->held->time) - input->mean_interval) /
        (input->mean_interval > 0 ? MEAN_LENGTH : 1);
  g_clear_pointer (&input->held, free_item);
  input->held = item;
  input->first = NULL;
  input->is_active = input->is_fresh = TRUE;
  merger->gap_start = PLUG_MERGE_NEVER;
}

/* The input whose new frame sets the time of an output frame. NULL if a faster one has frames close
 * on either side. Of two that are equally fast, the first counts as faster. */
static const PlugMergeInput *
find_pacemaker (const PlugMerger *merger, gint64 *duration)
{
  const PlugMergeInput *fastest = NULL;
  gboolean is_earlier = TRUE;

  PLUG_FOR_POINTERS (const PlugMergeInput, input, merger->inputs) {
    if (input->is_fresh && (fastest == NULL || get_interval (input) < get_interval (fastest)))
      fastest = input;
  }
  if (fastest == NULL)
    return NULL;

  double interval = get_interval (fastest);

  *duration = fastest->held->duration;
  PLUG_FOR_POINTERS (const PlugMergeInput, input, merger->inputs) {
    const Item *next = peek (input);

    is_earlier &= input != fastest;
    if (input == fastest ||
        !(is_earlier ? get_interval (input) <= interval : get_interval (input) < interval))
      continue;
    /* When live, its next frame may be only just late. */
    if (next == NULL && input->is_active &&
        (double) (fastest->held->time - input->held->time) <= PAUSE_LENGTH * get_interval (input))
      return NULL;
    if (next == NULL || next->kind != ITEM_FRAME)
      continue;
    if (input->is_active && (double) (next->time - input->held->time) <= PAUSE_LENGTH * interval)
      return NULL;
    *duration = CLAMP (next->time - fastest->held->time, 0, *duration);
  }
  return fastest;
}

static void
fill_frame (PlugMerger *merger, gint64 time)
{
  float *out = merger->values;

  PLUG_FOR_POINTERS (const PlugMergeInput, input, merger->inputs) {
    const Item *shown = get_shown (input);
    const Item *next = get_following (input);
    const PlugHeader *header = shown != NULL ? shown->header : input->header;

    if (header == NULL || header->n_values == 0)
      continue;
    if (shown != NULL && !input->is_fresh && next != NULL && next->header == header &&
        shown->time < time && time < next->time)
      plug_frame_interpolate (header, shown->values, next->values,
          (double) (time - shown->time) / (double) (next->time - shown->time), out);
    else
      memcpy (
          out, shown != NULL ? shown->values : header->defaults, header->n_values * sizeof (float));
    out += header->n_values;
  }
  plug_join_finish_frame (merger->join, merger->values);
}

/* As much of a gap in all inputs as is certain, or as a live input has said. */
static gboolean
next_gap (PlugMerger *merger, gint64 deadline, PlugMerged *out)
{
  gint64 end = plug_merger_get_waiting_time (merger);
  gint64 reached = G_MININT64;

  if (merger->gap_start == PLUG_MERGE_NEVER)
    return FALSE;
  PLUG_FOR_POINTERS (const PlugMergeInput, input, merger->inputs) {
    reached = MAX (reached, input->position);
    if (peek (input) == NULL && !input->has_ended)
      end = MIN (end, MAX (input->position, deadline));
  }
  end = MIN (end, reached);
  if (end <= merger->gap_start + (merger->is_gap_new ? -1 : PLUG_RESAMPLE_SNAP))
    return FALSE;
  *out = (PlugMerged){ .time = merger->gap_start, .duration = end - merger->gap_start };
  merger->gap_start = end;
  merger->is_gap_new = FALSE;
  return TRUE;
}

/* Takes all that is at the earliest time. FALSE if that has to wait. */
static gboolean
step (PlugMerger *merger, gint64 deadline)
{
  gint64 time = plug_merger_get_waiting_time (merger);

  if (time == PLUG_MERGE_NEVER)
    return FALSE;
  PLUG_FOR_POINTERS (const PlugMergeInput, input, merger->inputs) {
    if (time > deadline && !is_known (merger, input, time))
      return FALSE;
  }
  PLUG_FOR_POINTERS (PlugMergeInput, input, merger->inputs) {
    input->is_fresh = FALSE;
    if (peek (input) != NULL && peek (input)->time <= time + PLUG_RESAMPLE_SNAP)
      take_item (merger, input);
  }
  return TRUE;
}

gboolean
plug_merger_next (PlugMerger *merger, gint64 deadline, PlugMerged *out, GError **error)
{
  g_autoptr (GError) failure = NULL;

  while (!next_gap (merger, deadline, out)) {
    if (!step (merger, deadline))
      return FALSE;

    gint64 duration;
    const PlugMergeInput *input = find_pacemaker (merger, &duration);

    /* A frame that comes too late is still held, and so shows in the next. */
    if (input == NULL ||
        input->held->time < merger->last_time + (input != merger->last_input ? 1 : 0))
      continue;
    if (plug_merger_get_header (merger, error) == NULL)
      return FALSE;
    merger->last_time = input->held->time;
    merger->last_input = input;
    fill_frame (merger, merger->last_time);
    *out = (PlugMerged){ merger->last_time, duration, merger->join->header, merger->values };
    return TRUE;
  }
  out->header = plug_merger_get_header (merger, &failure);
  return plug_pass_error (error, &failure);
}

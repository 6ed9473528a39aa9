/* Reads a chunk. */
#include "codec/curves/decode.h"

#include "base/error.h"
#include "base/float-mode.h"
#include "codec/curves/channel.h"
#include "codec/curves/joint.h"
#include "codec/curves/lineage.h"
#include "codec/curves/timing.h"

struct _PlugCurvesMemory {
  PlugTraces traces;
  PlugLineage lineage;
};

/* Where one property goes: its floats in the first frame, and the distance to the next. */
typedef struct {
  const PlugProperty *property;
  guint width;
  float *values;
  gsize stride;
  double *channels[PLUG_MAX_CHANNELS]; /* working space */
  PlugLineage *lineage;
  PlugStoredProperty *stored; /* to be filled in, or NULL */
} Destination;

static void
read_run (PlugChunkReader *reader, const Destination *to, guint first, guint n_frames)
{
  guint32 bits[4];

  for (guint i = 0; i < to->width; i++)
    bits[i] = plug_bits_get (reader->bits, 32);
  for (guint frame = first; frame < first + n_frames; frame++)
    memcpy (to->values + frame * to->stride, bits, to->width * sizeof (float));
}

static void
read_held (PlugChunkReader *reader, const Destination *to)
{
  reader->choice = PLUG_CHOICE_CONSTANT;
  for (guint frame = 0; frame < reader->n_frames && !reader->failed;) {
    guint length = reader->n_frames - frame;

    if (!plug_bits_get (reader->bits, 1)) {
      length = plug_chunk_read_count (reader, length - 1, PLUG_RUN_ORDER) + 1;
      reader->choice = PLUG_CHOICE_EXACT;
    }
    read_run (reader, to, frame, length);
    frame += length;
  }
}

static void
read_exact (PlugChunkReader *reader, const Destination *to)
{
  g_autofree gint32 *numbers = g_new0 (gint32, reader->n_frames);

  for (guint i = 0; i < to->width; i++) {
    plug_channel_read_whole (reader, numbers);
    for (guint frame = 0; frame < reader->n_frames; frame++) {
      guint32 bits = plug_order_float_bits ((guint32) numbers[frame]);

      memcpy (to->values + frame * to->stride + i, &bits, sizeof bits);
    }
  }
  reader->choice = PLUG_CHOICE_EXACT;
}

static void
read_nudge (PlugChunkReader *reader, const PlugGrid *grid, const Destination *to, guint frame,
    PlugPatchKind kind)
{
  for (guint i = 0; i < grid->n_channels; i++) {
    if (grid->steps[i] == 0)
      continue;
    if (kind == PLUG_PATCH_THIRDS)
      to->channels[i][frame] += ((int) plug_bits_get_choice (reader->bits, 3) - 1) / 3.0;
    else
      to->channels[i][frame] +=
          plug_bits_get_signed (reader->bits, PLUG_FINE_ORDER) / (double) PLUG_FINE_PARTS;
  }
}

/* Fills the frames from @first up to @end from the grid. These are the ones between exact
 * patches. */
static void
evaluate_frames (const PlugGrid *grid, const Destination *to, guint first, guint end)
{
  double *channels[] = { to->channels[0] + first, to->channels[1] + first,
    to->channels[2] + first };

  if (first < end)
    plug_grid_evaluate (grid, channels, end - first, to->values + first * to->stride, to->stride);
}

static void
read_joint (PlugChunkReader *reader, const PlugGrid *grid, const Destination *to)
{
  PlugRows place = { 0 };

  if (grid->is_guided) {
    place = plug_lineage_get_place (to->lineage, to->property->node);
    reader->failed |= place.first == NULL;
  }
  plug_joint_read (reader, grid, place, to->channels);
}

static void
read_grid (PlugChunkReader *reader, const Destination *to)
{
  PlugGrid grid = plug_grid_read (reader, to->property);
  guint n_evaluated = 0;
  guint frame = 0;

  if (grid.is_joint)
    read_joint (reader, &grid, to);
  for (guint i = 0; i < grid.n_channels && !grid.is_joint && !reader->failed; i++) {
    if (grid.steps[i] > 0)
      plug_channel_read (reader, to->channels[i], to->stored != NULL ? &to->stored->keys[i] : NULL);
  }
  if (to->stored != NULL) {
    to->stored->grid = grid;
    for (guint i = 0; i < grid.n_channels; i++) {
      to->stored->unpatched[i] = g_memdup2 (to->channels[i], reader->n_frames * sizeof (double));
      to->stored->patched[i] = to->channels[i];
    }
  }

  guint n_patches = plug_chunk_read_count (reader, reader->n_frames, 0);
  guint order = plug_patch_order (reader->n_frames, n_patches);

  for (guint i = 0; i < n_patches && !reader->failed; i++) {
    if (frame == reader->n_frames) {
      reader->failed = TRUE;
      break;
    }
    frame += plug_chunk_read_count (reader, reader->n_frames - frame - 1, order);

    PlugPatchKind kind = plug_bits_get_choice (reader->bits, PLUG_N_PATCHES);

    if (kind == PLUG_PATCH_EXACT) {
      guint length = plug_chunk_read_count (reader, reader->n_frames - frame - 1, 0) + 1;

      evaluate_frames (&grid, to, n_evaluated, frame);
      read_run (reader, to, frame, length);
      n_evaluated = frame += length;
    } else {
      read_nudge (reader, &grid, to, frame++, kind);
    }
  }
  if (!reader->failed)
    evaluate_frames (&grid, to, n_evaluated, reader->n_frames);
}

static guint64
bits_read (const PlugChunkReader *reader)
{
  guint64 n_bits = 0;

  /* The coder's state holds bits that have been fetched but not yet used. */
  for (guint i = 0; i < PLUG_N_STREAMS; i++)
    n_bits += reader->bits[i].position - plug_cursor_left (&reader->symbols[i].input) * 8 -
        plug_log2 (reader->symbols[i].state | 1);
  return n_bits;
}

static gboolean
ran_out (const PlugChunkReader *reader)
{
  gboolean is_past_end = FALSE;

  for (guint i = 0; i < PLUG_N_STREAMS; i++)
    is_past_end |= plug_bits_ran_out (&reader->bits[i]) || reader->symbols[i].input.failed;
  return is_past_end;
}

static void
clear_stored (PlugStoredProperty *stored)
{
  for (guint i = 0; i < PLUG_MAX_CHANNELS; i++) {
    g_clear_pointer (&stored->keys[i].spans, g_array_unref);
    g_free (stored->unpatched[i]);
  }
}

static void
read_properties (PlugChunkReader *reader, PlugLineage *lineage, const PlugHeader *header,
    PlugClip *clip, PlugCurvesStats *stats, PlugStoredPropertyFunc func, gpointer user_data)
{
  g_autofree double *channels = g_new0 (double, PLUG_MAX_CHANNELS *(gsize) reader->n_frames);
  g_autofree guint8 *seen = g_new0 (guint8, header->n_properties);
  guint n_listed = 0;

  /* A property that guides have used counts as seen, since it may no longer change. */
  plug_lineage_reset (lineage, header, clip, seen);
  for (gint64 index = -1; !reader->failed; n_listed++) {
    guint64 start = bits_read (reader);
    gint64 move = plug_bits_get_signed (reader->bits, 0) + G_GINT64_CONSTANT (1);

    if (move == 0)
      break;
    index += move;
    if (index < 0 || index >= header->n_properties || seen[index]++) {
      reader->failed = TRUE;
      return;
    }

    const PlugProperty *property = &header->properties[index];
    PlugForm form = plug_bits_get_choice (reader->bits, PLUG_N_FORMS);
    PlugStoredProperty stored = { .index = (int) index, .is_grid = form == PLUG_FORM_GRID };
    Destination to = { property, plug_kind_width (property->kind), clip->values + property->offset,
      header->n_values, { channels, channels + reader->n_frames, channels + 2 * reader->n_frames },
      lineage, func != NULL ? &stored : NULL };

    reader->choice = PLUG_CHOICE_CONSTANT;
    if (form == PLUG_FORM_HELD)
      read_held (reader, &to);
    else if (form == PLUG_FORM_EXACT)
      read_exact (reader, &to);
    else
      read_grid (reader, &to);
    reader->failed |= ran_out (reader);
    stats->counts[reader->choice]++;
    stats->bits[reader->choice] += bits_read (reader) - start;
    if (func != NULL && !reader->failed)
      func (&stored, user_data);
    clear_stored (&stored);
  }
  stats->counts[PLUG_CHOICE_OMITTED] += header->n_properties - n_listed;
}

static gboolean
read_preamble (PlugCursor *cursor, PlugChunkInfo *info, GError **error)
{
  guint version = plug_cursor_u8 (cursor);
  guint64 n_frames = plug_cursor_varint (cursor);
  guint64 n_gaps = plug_cursor_varint (cursor);
  guint64 duration = plug_cursor_varint (cursor);

  if (version > PLUG_CURVES_VERSION)
    return plug_fail (error, PLUG_ERROR_UNSUPPORTED,
        "the curves are of version %u, which needs a later version of Plug", version);
  if (n_frames > PLUG_CURVES_MAX_ENTRIES || n_gaps > PLUG_CURVES_MAX_ENTRIES - n_frames)
    return plug_fail (
        error, PLUG_ERROR_LIMIT, "a chunk has more frames and gaps than the limit of 65,536");
  if (cursor->failed || version == 0 || n_frames + n_gaps == 0 || duration > G_MAXINT64)
    return plug_fail (error, PLUG_ERROR_INVALID, "a chunk of curves is damaged");

  *info = (PlugChunkInfo){ (guint) n_frames, (guint) n_gaps, duration };
  return TRUE;
}

static PlugCursor
read_sized (PlugCursor *cursor)
{
  guint64 size = plug_cursor_varint (cursor);
  const guint8 *start = cursor->at;

  plug_cursor_read (cursor, size);
  return (PlugCursor){ start, cursor->at, FALSE };
}

static PlugBitReader
read_bit_stream (PlugCursor *cursor)
{
  PlugCursor bits = read_sized (cursor);

  return (PlugBitReader){ bits.at, plug_cursor_left (&bits), 0 };
}

static gboolean
open_streams (PlugChunkReader *reader, PlugCursor cursor)
{
  gboolean has_more = reader->version > 1;

  reader->bits[0] = read_bit_stream (&cursor);
  for (guint i = 1; i < PLUG_N_STREAMS; i++) {
    PlugCursor symbols =
        has_more ? read_sized (&cursor) : (PlugCursor){ cursor.at, cursor.at, FALSE };

    has_more = plug_cursor_left (&symbols) > 0;
    reader->symbols[i] = plug_symbols_open (symbols);
    reader->bits[i] = has_more ? read_bit_stream (&cursor) : (PlugBitReader){ cursor.at, 0, 0 };
  }
  reader->symbols[0] = plug_symbols_open (cursor);
  return !cursor.failed;
}

gboolean
plug_curves_peek (const guint8 *data, gsize size, PlugChunkInfo *info, GError **error)
{
  PlugCursor cursor = plug_cursor (data, size);

  return read_preamble (&cursor, info, error);
}

gboolean
plug_curves_decode (const PlugHeader *header, const guint8 *data, gsize size, guint64 start,
    PlugClip *clip, PlugCurvesStats *stats, GError **error)
{
  g_autoptr (PlugCurvesMemory) memory = plug_curves_memory_new ();

  return plug_curves_decode_in (memory, header, data, size, start, clip, stats, error);
}

PlugCurvesMemory *
plug_curves_memory_new (void)
{
  return g_new0 (PlugCurvesMemory, 1);
}

void
plug_curves_memory_free (PlugCurvesMemory *memory)
{
  plug_traces_clear (&memory->traces);
  plug_lineage_clear (&memory->lineage);
  g_free (memory);
}

gsize
plug_curves_decoded_size (const PlugHeader *header, guint n_frames)
{
  gsize n_places = MIN (header->n_nodes, PLUG_MAX_GUIDED_DEPTH);
  gsize n_traces = MIN (header->n_values, PLUG_MAX_REFERENCE_DISTANCE);

  return n_frames *
      ((header->n_values + n_places * PLUG_N_PLACE_ROWS) * sizeof (float) +
          n_traces * 3 * sizeof (gint16));
}

gboolean
plug_curves_decode_in (PlugCurvesMemory *memory, const PlugHeader *header, const guint8 *data,
    gsize size, guint64 start, PlugClip *clip, PlugCurvesStats *stats, GError **error)
{
  return plug_chunk_read (memory, header, data, size, start, clip, stats, NULL, NULL, error);
}

gboolean
plug_chunk_read (PlugCurvesMemory *memory, const PlugHeader *header, const guint8 *data, gsize size,
    guint64 start, PlugClip *clip, PlugCurvesStats *stats, PlugStoredPropertyFunc func,
    gpointer user_data, GError **error)
{
  PlugCursor cursor = plug_cursor (data, size);
  PlugCurvesStats unwanted = { 0 };
  g_auto (PlugFloatMode) mode = plug_float_mode_use_default ();
  PlugChunkInfo info;

  plug_clip_clear (clip);
  if (!read_preamble (&cursor, &info, error))
    return FALSE;
  if (info.n_frames > plug_curves_max_entries (header))
    return plug_fail (error, PLUG_ERROR_LIMIT, "a chunk decodes to more than the limit of 64 MiB");

  gsize streams_size = plug_cursor_left (&cursor);
  g_autofree guint8 *streams = g_malloc (streams_size + PLUG_STREAM_PADDING);
  PlugChunkReader reader = { .version = data[0], .traces = memory->traces };

  memcpy (streams, cursor.at, streams_size);
  memset (streams + streams_size, 0, PLUG_STREAM_PADDING);
  if (!open_streams (&reader, (PlugCursor){ streams, streams + streams_size, FALSE }))
    return plug_fail (error, PLUG_ERROR_INVALID, "a chunk of curves is cut short");

  guint64 before_timing = bits_read (&reader);

  stats = stats != NULL ? stats : &unwanted;
  plug_timing_read (&reader, header, &info, start, clip);
  stats->timing_bits += bits_read (&reader) - before_timing;
  if (info.n_frames > 0 && !reader.failed)
    read_properties (&reader, &memory->lineage, header, clip, stats, func, user_data);
  memory->traces = reader.traces;
  g_free (reader.times);

  for (guint i = 0; i < PLUG_N_STREAMS; i++)
    reader.failed |= !plug_symbols_ended (&reader.symbols[i]);
  if (reader.failed || ran_out (&reader)) {
    plug_clip_clear (clip);
    return plug_fail (error, PLUG_ERROR_INVALID,
        "a chunk of curves is damaged, or does not belong to its header");
  }
  stats->n_chunks++;
  stats->n_frames += info.n_frames;
  stats->bytes += size;
  return TRUE;
}

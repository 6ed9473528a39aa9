#include "compare/comparison.h"

#include "base/error.h"
#include "compare/pairing.h"
#include "model/frame.h"
#include "model/resample.h"

#define DIGEST_SIZE 32

static gboolean
read_next (const PlugCompareInput *input, PlugItem **item, GError **error)
{
  if (!input->next (input->reader, item, error))
    return FALSE;
  if (*item != NULL)
    (*item)->time += input->delay;
  return TRUE;
}

/* A place in the first stream, between two of its frames. */
typedef struct {
  const PlugCompareInput *input;
  PlugItem *earlier;
  PlugItem *later;
  guint64 n_passed;
  float *between;
  PlugPairing *pairing;
} Walk;

static void
walk_clear (Walk *walk)
{
  g_clear_pointer (&walk->earlier, plug_item_free);
  g_clear_pointer (&walk->later, plug_item_free);
  g_clear_pointer (&walk->pairing, plug_pairing_free);
  g_free (walk->between);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Walk, walk_clear)

static gboolean
walk_on (Walk *walk, GError **error)
{
  g_clear_pointer (&walk->earlier, plug_item_free);
  walk->earlier = g_steal_pointer (&walk->later);
  walk->n_passed++;
  return read_next (walk->input, &walk->later, error);
}

/* Stops after the first frame at @time, so that frames with equal times are paired in order. */
static gboolean
walk_to (Walk *walk, guint64 time, GError **error)
{
  while (walk->later != NULL && walk->later->time <= time + PLUG_RESAMPLE_SNAP) {
    gboolean is_there = walk->later->time + PLUG_RESAMPLE_SNAP >= time;

    if (!walk_on (walk, error))
      return FALSE;
    if (is_there)
      break;
  }
  return TRUE;
}

/* NULL where nothing was measured. */
static const float *
frame_at (Walk *walk, guint64 time, PlugComparison *comparison)
{
  const PlugItem *earlier = walk->earlier;
  const PlugItem *later = walk->later;

  if (earlier != NULL && earlier->time + PLUG_RESAMPLE_SNAP >= time)
    return earlier->data;
  if (earlier == NULL || later == NULL || earlier->header != later->header)
    return NULL;
  if (earlier->duration != PLUG_NO_TIME &&
      earlier->time + earlier->duration + PLUG_RESAMPLE_SNAP < later->time)
    return NULL;

  comparison->n_interpolated++;
  walk->between = g_realloc (walk->between, earlier->size + 1);
  plug_frame_interpolate (earlier->header, earlier->data, later->data,
      (double) (time - earlier->time) / (later->time - earlier->time), walk->between);
  return walk->between;
}

static void
pair_headers (Walk *walk, PlugHeader *a, PlugHeader *b, PlugComparison *comparison)
{
  if (walk->pairing != NULL && plug_pairing_is_for (walk->pairing, a, b))
    return;
  g_clear_pointer (&walk->pairing, plug_pairing_free);
  walk->pairing = plug_pairing_new (a, b);

  PlugOverlap overlap = plug_pairing_get_overlap (walk->pairing);

  comparison->distance.is_measured |= overlap.n_nodes > 0;
  comparison->scalar.is_measured |= overlap.n_scalars > 0;
  for (guint i = 0; i < G_N_ELEMENTS (overlap.n_unshared); i++)
    comparison->n_unshared[i] = MAX (comparison->n_unshared[i], overlap.n_unshared[i]);
}

/* Takes @name. */
static void
set_worst (PlugWorst *worst, double error, char *name, guint64 index, guint64 time)
{
  g_free (worst->name);
  *worst = (PlugWorst){ TRUE, error, name, index, time };
}

static void
compare_frame (Walk *walk, const PlugItem *frame, PlugComparison *comparison)
{
  const float *original = frame_at (walk, frame->time, comparison);

  if (original == NULL) {
    comparison->n_unmatched++;
    return;
  }

  PlugHeader *header = walk->earlier->header;
  guint64 time = frame->time - MIN (frame->time, walk->input->delay);

  pair_headers (walk, header, frame->header, comparison);

  PlugDifference found = plug_pairing_measure (walk->pairing, original, frame->data);

  if (found.scalar > comparison->scalar.error)
    set_worst (&comparison->scalar, found.scalar,
        plug_header_dup_property_name (header, found.property), walk->n_passed - 1, time);
  if (found.distance > comparison->distance.error)
    set_worst (&comparison->distance, found.distance, g_strdup (header->nodes[found.node].label),
        walk->n_passed - 1, time);
}

static gboolean
compare_animation (const PlugCompareInput *a, const PlugCompareInput *b, PlugComparison *comparison,
    GError **error)
{
  g_auto (Walk) walk = { .input = a };
  g_autoptr (PlugItem) frame = NULL;

  if (!read_next (a, &walk.later, error) || !read_next (b, &frame, error))
    return FALSE;
  while (frame != NULL) {
    if (!walk_to (&walk, frame->time, error))
      return FALSE;
    compare_frame (&walk, frame, comparison);
    comparison->counts[1]++;
    if (!read_next (b, &frame, error))
      return FALSE;
  }
  while (walk.later != NULL) {
    if (!walk_on (&walk, error))
      return FALSE;
  }
  comparison->counts[0] = walk.n_passed;
  return TRUE;
}

/* What is left of a run of audio. */
typedef struct {
  const PlugCompareInput *input;
  PlugItem *item;
  const double *values;
  gsize n_values;
  guint64 n_samples; /* read so far */
} Run;

static void
run_clear (Run *run)
{
  g_clear_pointer (&run->item, plug_item_free);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Run, run_clear)

/* Afterwards the run is empty only at the end. */
static gboolean
refill (Run *run, GError **error)
{
  while (run->n_values == 0) {
    if (!read_next (run->input, &run->item, error))
      return FALSE;
    if (run->item == NULL)
      break;
    run->values = run->item->data;
    run->n_values = run->item->size / sizeof (double);
    run->n_samples += run->n_values / run->item->audio.channels;
  }
  return TRUE;
}

static gboolean
compare_runs (Run *a, Run *b, PlugWorst *worst, GError **error)
{
  int rate = a->item->audio.rate;
  int channels = a->item->audio.channels;

  if (rate != b->item->audio.rate || channels != b->item->audio.channels)
    return plug_fail (error, PLUG_ERROR_UNSUPPORTED,
        "audio of %d Hz and %d channels cannot be compared with audio of %d Hz and %d", rate,
        channels, b->item->audio.rate, b->item->audio.channels);

  worst->is_measured = TRUE;
  for (; a->n_values > 0 && b->n_values > 0; a->n_values--, b->n_values--) {
    double difference = plug_value_error (PLUG_KIND_SCALAR, *a->values++, *b->values++);

    if (difference > worst->error) {
      guint64 index = a->n_samples - (a->n_values + channels - 1) / channels;

      set_worst (worst, difference, NULL, index,
          index / rate * PLUG_SECOND + index % rate * PLUG_SECOND / rate);
    }
  }
  return TRUE;
}

static gboolean
compare_audio (const PlugCompareInput *a, const PlugCompareInput *b, PlugComparison *comparison,
    GError **error)
{
  g_auto (Run) first = { .input = a };
  g_auto (Run) second = { .input = b };

  while (refill (&first, error) && refill (&second, error)) {
    comparison->counts[0] = first.n_samples;
    comparison->counts[1] = second.n_samples;
    if (first.n_values == 0 && second.n_values == 0)
      return TRUE;
    if (first.n_values == 0 || second.n_values == 0)
      first.n_values = second.n_values = 0;
    else if (!compare_runs (&first, &second, &comparison->scalar, error))
      return FALSE;
  }
  return FALSE;
}

/* The sum of the samples' hashes, which their order does not change. */
static gboolean
digest_samples (const PlugCompareInput *input, guint64 *count, guint64 *sum, GError **error)
{
  g_autoptr (GChecksum) checksum = g_checksum_new (G_CHECKSUM_SHA256);
  g_autoptr (PlugItem) item = NULL;

  while (read_next (input, &item, error)) {
    guint64 digest[DIGEST_SIZE / sizeof (guint64)];
    gsize size = DIGEST_SIZE;
    PlugPlmSample sample;

    if (item == NULL)
      return TRUE;
    if (!plug_plm_sample_parse (item->data, item->size, &sample))
      return plug_fail (error, PLUG_ERROR_INVALID, "a sample cannot be read");
    g_checksum_reset (checksum);
    g_checksum_update (checksum, (const guint8 *) &item->time, sizeof item->time);
    g_checksum_update (checksum, sample.url.at, (gssize) plug_cursor_left (&sample.url));
    g_checksum_update (checksum, sample.payload.at, (gssize) plug_cursor_left (&sample.payload));
    g_checksum_get_digest (checksum, (guint8 *) digest, &size);
    *sum += digest[0];
    *count += 1;
  }
  return FALSE;
}

static gboolean
compare_samples (const PlugCompareInput *a, const PlugCompareInput *b, PlugComparison *comparison,
    GError **error)
{
  guint64 sums[2] = { 0 };

  if (!digest_samples (a, &comparison->counts[0], &sums[0], error) ||
      !digest_samples (b, &comparison->counts[1], &sums[1], error))
    return FALSE;
  comparison->samples_differ = sums[0] != sums[1];
  return TRUE;
}

gboolean
plug_compare (PlugStreamKind kind, const PlugCompareInput *a, const PlugCompareInput *b,
    PlugComparison *comparison, GError **error)
{
  if (kind == PLUG_STREAM_ANIMATION)
    return compare_animation (a, b, comparison, error);
  if (kind == PLUG_STREAM_AUDIO)
    return compare_audio (a, b, comparison, error);
  return compare_samples (a, b, comparison, error);
}

void
plug_comparison_clear (PlugComparison *comparison)
{
  g_free (comparison->distance.name);
  g_free (comparison->scalar.name);
}

gboolean
plug_comparison_is_one_to_one (const PlugComparison *comparison)
{
  return comparison->counts[0] == comparison->counts[1] && comparison->n_interpolated == 0 &&
      comparison->n_unmatched == 0 && comparison->n_unshared[0] == 0 &&
      comparison->n_unshared[1] == 0;
}

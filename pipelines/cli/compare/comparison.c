#include "compare/comparison.h"

#include "base/error.h"
#include "compare/pairing.h"
#include "model/frame.h"
#include "model/resample.h"

#define DIGEST_SIZE 32

/* A place in the first stream, between two of its frames. */
typedef struct {
  CliReader *reader;
  CliItem *earlier;
  CliItem *later;
  guint64 n_passed;
  float *between;
  CliPairing *pairing;
} Walk;

static void
walk_clear (Walk *walk)
{
  g_clear_pointer (&walk->earlier, cli_item_free);
  g_clear_pointer (&walk->later, cli_item_free);
  g_clear_pointer (&walk->pairing, cli_pairing_free);
  g_free (walk->between);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Walk, walk_clear)

static gboolean
walk_on (Walk *walk, GError **error)
{
  g_clear_pointer (&walk->earlier, cli_item_free);
  walk->earlier = g_steal_pointer (&walk->later);
  walk->n_passed++;
  return cli_reader_next (walk->reader, &walk->later, error);
}

/* Passes one frame at most that is at @time, so that frames which share a time pair off in order.
 */
static gboolean
walk_to (Walk *walk, GstClockTime time, GError **error)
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
frame_at (Walk *walk, GstClockTime time, CliComparison *comparison)
{
  const CliItem *earlier = walk->earlier;
  const CliItem *later = walk->later;

  if (earlier != NULL && earlier->time + PLUG_RESAMPLE_SNAP >= time)
    return earlier->data;
  if (earlier == NULL || later == NULL || earlier->header != later->header)
    return NULL;
  if (GST_CLOCK_TIME_IS_VALID (earlier->duration) &&
      earlier->time + earlier->duration + PLUG_RESAMPLE_SNAP < later->time)
    return NULL;

  comparison->n_interpolated++;
  walk->between = g_realloc (walk->between, earlier->size + 1);
  plug_frame_interpolate (earlier->header, earlier->data, later->data,
      (double) (time - earlier->time) / (later->time - earlier->time), walk->between);
  return walk->between;
}

static void
pair_headers (Walk *walk, PlugHeader *a, PlugHeader *b, CliComparison *comparison)
{
  if (walk->pairing != NULL && cli_pairing_is_for (walk->pairing, a, b))
    return;
  g_clear_pointer (&walk->pairing, cli_pairing_free);
  walk->pairing = cli_pairing_new (a, b);

  CliOverlap overlap = cli_pairing_get_overlap (walk->pairing);

  comparison->distance.is_measured |= overlap.n_nodes > 0;
  comparison->scalar.is_measured |= overlap.n_scalars > 0;
  for (guint i = 0; i < G_N_ELEMENTS (overlap.n_unshared); i++)
    comparison->n_unshared[i] = MAX (comparison->n_unshared[i], overlap.n_unshared[i]);
}

/* Takes @name. */
static void
set_worst (CliWorst *worst, double error, char *name, guint64 index, GstClockTime time)
{
  g_free (worst->name);
  *worst = (CliWorst){ TRUE, error, name, index, time };
}

static void
compare_frame (Walk *walk, const CliItem *frame, CliComparison *comparison)
{
  const float *original = frame_at (walk, frame->time, comparison);

  if (original == NULL) {
    comparison->n_unmatched++;
    return;
  }

  PlugHeader *header = walk->earlier->header;

  pair_headers (walk, header, frame->header, comparison);

  PlugDifference found = cli_pairing_measure (walk->pairing, original, frame->data);

  if (found.scalar > comparison->scalar.error)
    set_worst (&comparison->scalar, found.scalar,
        plug_header_dup_property_name (header, found.property), walk->n_passed - 1, frame->time);
  if (found.distance > comparison->distance.error)
    set_worst (&comparison->distance, found.distance, g_strdup (header->nodes[found.node].label),
        walk->n_passed - 1, frame->time);
}

static gboolean
compare_animation (CliReader *a, CliReader *b, CliComparison *comparison, GError **error)
{
  g_auto (Walk) walk = { .reader = a };
  g_autoptr (CliItem) frame = NULL;

  if (!cli_reader_next (a, &walk.later, error) || !cli_reader_next (b, &frame, error))
    return FALSE;
  while (frame != NULL) {
    if (!walk_to (&walk, frame->time, error))
      return FALSE;
    compare_frame (&walk, frame, comparison);
    comparison->counts[1]++;
    if (!cli_reader_next (b, &frame, error))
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
  CliReader *reader;
  CliItem *item;
  const double *values;
  gsize n_values;
  guint64 n_samples; /* read so far */
} Run;

static void
run_clear (Run *run)
{
  g_clear_pointer (&run->item, cli_item_free);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Run, run_clear)

/* Afterwards the run is empty only at the end. */
static gboolean
refill (Run *run, GError **error)
{
  while (run->n_values == 0) {
    if (!cli_reader_next (run->reader, &run->item, error))
      return FALSE;
    if (run->item == NULL)
      break;
    run->values = run->item->data;
    run->n_values = run->item->size / sizeof (double);
    run->n_samples += run->item->size / run->item->audio.bpf;
  }
  return TRUE;
}

static gboolean
compare_runs (Run *a, Run *b, CliWorst *worst, GError **error)
{
  const GstAudioInfo *format = &a->item->audio;

  if (format->rate != b->item->audio.rate || format->channels != b->item->audio.channels)
    return plug_fail (error, PLUG_ERROR_UNSUPPORTED,
        "audio of %d Hz and %d channels cannot be compared with audio of %d Hz and %d",
        format->rate, format->channels, b->item->audio.rate, b->item->audio.channels);

  worst->is_measured = TRUE;
  for (; a->n_values > 0 && b->n_values > 0; a->n_values--, b->n_values--) {
    double difference = fabs (*a->values++ - *b->values++);

    if (difference > worst->error) {
      guint64 index = a->n_samples - (a->n_values + format->channels - 1) / format->channels;

      set_worst (
          worst, difference, NULL, index, gst_util_uint64_scale (index, GST_SECOND, format->rate));
    }
  }
  return TRUE;
}

static gboolean
compare_audio (CliReader *a, CliReader *b, CliComparison *comparison, GError **error)
{
  g_auto (Run) first = { .reader = a };
  g_auto (Run) second = { .reader = b };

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
digest_samples (CliReader *reader, guint64 *count, guint64 *sum, GError **error)
{
  g_autoptr (GChecksum) checksum = g_checksum_new (G_CHECKSUM_SHA256);
  g_autoptr (CliItem) item = NULL;

  while (cli_reader_next (reader, &item, error)) {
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
compare_samples (CliReader *a, CliReader *b, CliComparison *comparison, GError **error)
{
  guint64 sums[2] = { 0 };

  if (!digest_samples (a, &comparison->counts[0], &sums[0], error) ||
      !digest_samples (b, &comparison->counts[1], &sums[1], error))
    return FALSE;
  comparison->samples_differ = sums[0] != sums[1];
  return TRUE;
}

gboolean
cli_compare_streams (
    CliStream *a, CliStream *b, CliReadFlags flags, CliComparison *comparison, GError **error)
{
  g_autoptr (CliReader) first = cli_reader_new (a, flags, error);
  g_autoptr (CliReader) second =
      first != NULL ? cli_reader_new (b, flags | CLI_READ_BESIDE, error) : NULL;

  if (second == NULL)
    return FALSE;
  if (a->kind == PLUG_PLM_ANIMATION)
    return compare_animation (first, second, comparison, error);
  if (a->kind == PLUG_PLM_AUDIO)
    return compare_audio (first, second, comparison, error);
  return compare_samples (first, second, comparison, error);
}

void
cli_comparison_clear (CliComparison *comparison)
{
  g_free (comparison->distance.name);
  g_free (comparison->scalar.name);
}

gboolean
cli_comparison_is_one_to_one (const CliComparison *comparison)
{
  return comparison->counts[0] == comparison->counts[1] && comparison->n_interpolated == 0 &&
      comparison->n_unmatched == 0 && comparison->n_unshared[0] == 0 &&
      comparison->n_unshared[1] == 0;
}

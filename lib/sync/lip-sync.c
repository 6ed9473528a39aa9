#include "sync/lip-sync.h"

#include "base/error.h"
#include "base/units.h"
#include "rig/face.h"

#include <math.h>

/* Both streams become series with one value a step, or NAN where nothing is known. */
#define STEP (10 * PLUG_MILLISECOND)
#define MAX_STEPS (30 * 60 * 100)
#define MAX_LAG 100
#define MIN_OVERLAP 300
#define MAX_FRAME_INTERVAL (PLUG_SECOND / 4)

/* Half-widths of two moving averages, whose difference keeps the rhythm of syllables. */
#define SYLLABLE_REACH 2
#define PHRASE_REACH 25

/* A match must be this strong, and this many standard errors from what chance gives. Among the
 * few dozen independent lags that are tried, chance reaches 4 about once in a thousand takes. */
#define MIN_CORRELATION 0.2
#define MIN_SIGNIFICANCE 4.0
/* It must also beat every other peak by this many standard errors, which rules out a steady beat.
 */
#define MIN_LEAD 1.0
/* Beyond this, one correlation is as good as another. */
#define MAX_CORRELATION 0.98

typedef struct {
  gint64 first; /* the step of the first value */
  GArray *values;
} Series;

struct _PlugLipSync {
  Series loudness;
  gint64 audio_step; /* the one being summed */
  double sum, sum_of_squares;
  guint n_summed;

  Series opening;
  PlugHeader *header;
  GArray *mouth_offsets; /* in a frame of @header */
  guint64 last_time;
  float last_opening;
};

/* In lower case, without punctuation. If a header has no JawOpen, its values in the first row that
 * it has are summed. */
static const char *const mouth_names[][11] = {
  { "mouthopen", "jawdrop", "au26r" },
  { "a", "i", "u", "e", "o", "aa", "ih", "ou", "ee", "oh" },
  { "visemeaa", "visemee", "visemeih", "visemeoh", "visemeou" },
  { "jaw", "mouth" },
};

/* Leaves out a prefix such as "blendShape1." too. */
static gboolean
has_name_among (const PlugProperty *property, const char *const *names)
{
  g_autoptr (GString) plain = g_string_new (NULL);

  for (const char *c = property->name; *c != '\0'; c++) {
    if (*c == '.' || *c == ':')
      g_string_truncate (plain, 0);
    else if (!g_ascii_ispunct (*c) && *c != ' ')
      g_string_append_c (plain, g_ascii_tolower (*c));
  }
  return g_strv_contains (names, plain->str);
}

static GArray *
find_mouth (const PlugHeader *header)
{
  GArray *offsets = g_array_new (FALSE, FALSE, sizeof (guint));
  int jaw = plug_face_map (header).shapes[plug_face_find ("JawOpen")];

  if (jaw != PLUG_NONE)
    g_array_append_val (offsets, header->properties[jaw].offset);
  for (guint row = 0; row < G_N_ELEMENTS (mouth_names) && offsets->len == 0; row++) {
    for (guint i = 0; i < header->n_properties; i++) {
      const PlugProperty *property = &header->properties[i];

      if (property->kind == PLUG_KIND_SCALAR && has_name_among (property, mouth_names[row]))
        g_array_append_val (offsets, property->offset);
    }
  }
  return offsets;
}

gboolean
plug_lip_sync_has_mouth (const PlugHeader *header)
{
  g_autoptr (GArray) offsets = find_mouth (header);

  return offsets->len > 0;
}

PlugLipSync *
plug_lip_sync_new (void)
{
  PlugLipSync *sync = g_new0 (PlugLipSync, 1);

  sync->loudness.values = g_array_new (FALSE, FALSE, sizeof (float));
  sync->opening.values = g_array_new (FALSE, FALSE, sizeof (float));
  sync->last_opening = NAN;
  return sync;
}

void
plug_lip_sync_free (PlugLipSync *sync)
{
  g_array_unref (sync->loudness.values);
  g_array_unref (sync->opening.values);
  g_clear_pointer (&sync->header, plug_header_unref);
  g_clear_pointer (&sync->mouth_offsets, g_array_unref);
  g_free (sync);
}

static void
series_set (Series *series, gint64 step, float value)
{
  const float unknown = NAN;

  if (series->values->len == 0)
    series->first = step;

  gint64 index = step - series->first;

  if (index < series->values->len || index >= MAX_STEPS)
    return;
  while (series->values->len < index)
    g_array_append_val (series->values, unknown);
  g_array_append_val (series->values, value);
}

/* The square root of the amplitude is close to perceived loudness, and stops shouts dominating. */
static void
finish_audio_step (PlugLipSync *sync)
{
  if (sync->n_summed > 0) {
    double mean = sync->sum / sync->n_summed;
    double power = sync->sum_of_squares / sync->n_summed - mean * mean;

    series_set (&sync->loudness, sync->audio_step, (float) pow (MAX (power, 0), 0.25));
  }
  sync->sum = sync->sum_of_squares = 0;
  sync->n_summed = 0;
}

void
plug_lip_sync_add_audio (
    PlugLipSync *sync, guint64 time, const float *samples, gsize n_samples, guint rate)
{
  g_return_if_fail (rate > 0);

  double interval = (double) PLUG_SECOND / rate;

  for (gsize i = 0; i < n_samples; i++) {
    gint64 step = (gint64) ((time + (guint64) ((double) i * interval) + STEP / 2) / STEP);

    if (step != sync->audio_step)
      finish_audio_step (sync);
    sync->audio_step = step;
    sync->sum += samples[i];
    sync->sum_of_squares += (double) samples[i] * samples[i];
    sync->n_summed++;
  }
}

void
plug_lip_sync_add_frame (PlugLipSync *sync, PlugHeader *header, guint64 time, const float *values)
{
  if (header != sync->header) {
    g_clear_pointer (&sync->header, plug_header_unref);
    g_clear_pointer (&sync->mouth_offsets, g_array_unref);
    sync->header = plug_header_ref (header);
    sync->mouth_offsets = find_mouth (header);
  }

  float opening = sync->mouth_offsets->len > 0 ? 0 : NAN;

  for (guint i = 0; i < sync->mouth_offsets->len; i++)
    opening += values[g_array_index (sync->mouth_offsets, guint, i)];

  if (time > sync->last_time && time - sync->last_time <= MAX_FRAME_INTERVAL) {
    for (guint64 step = sync->last_time / STEP + 1; step <= time / STEP; step++) {
      float fraction = (float) (step * STEP - sync->last_time) / (float) (time - sync->last_time);

      series_set (&sync->opening, (gint64) step,
          sync->last_opening + fraction * (opening - sync->last_opening));
    }
  }
  sync->last_time = time;
  sync->last_opening = opening;
}

static double
mean_around (const GArray *values, int centre, int reach)
{
  double sum = 0;
  guint count = 0;

  for (int i = MAX (centre - reach, 0); i <= centre + reach && i < (int) values->len; i++) {
    if (isfinite (g_array_index (values, float, i))) {
      sum += g_array_index (values, float, i);
      count++;
    }
  }
  return sum / count;
}

static GArray *
keep_syllables (const GArray *values)
{
  GArray *filtered = g_array_sized_new (FALSE, FALSE, sizeof (float), values->len);

  for (int i = 0; i < (int) values->len; i++) {
    float value = isfinite (g_array_index (values, float, i))
        ? (float) (mean_around (values, i, SYLLABLE_REACH) - mean_around (values, i, PHRASE_REACH))
        : NAN;

    g_array_append_val (filtered, value);
  }
  return filtered;
}

typedef struct {
  double correlation;
  guint overlap;
  /* The effective number of steps, which is lower if a few moments hold all the motion. */
  double weight;
} Match;

/* Compares a[i] with b[i + shift]. Both have a mean of zero. */
static Match
compare (const GArray *a, const GArray *b, gint64 shift)
{
  double ab = 0, aa = 0, bb = 0, aabb = 0;
  Match match = { 0 };

  for (gint64 i = MAX (-shift, 0); i < a->len && i + shift < b->len; i++) {
    double x = g_array_index (a, float, i), y = g_array_index (b, float, i + shift);

    if (isfinite (x * y)) {
      ab += x * y;
      aa += x * x;
      bb += y * y;
      aabb += x * x * y * y;
      match.overlap++;
    }
  }
  if (aabb > 0 && match.overlap >= MIN_OVERLAP) {
    match.correlation = ab / sqrt (aa * bb);
    /* A true match raises the last sum by this factor, for normal values. */
    match.weight =
        MIN (match.overlap, aa * bb / aabb * (1 + 2 * match.correlation * match.correlation));
  }
  return match;
}

/* How many steps make one independent observation, by Bartlett's formula. */
static double
steps_per_observation (const GArray *a, const GArray *b)
{
  double steps = 1;

  for (int lag = 1; lag <= 2 * PHRASE_REACH; lag++)
    steps += 2 * compare (a, a, lag).correlation * compare (b, b, lag).correlation;
  return MAX (steps, 2 * SYLLABLE_REACH + 1);
}

/* The best correlation at another peak than @best. */
static double
find_rival (const Match *matches, int n_matches, int best)
{
  double rival = 0;

  for (int i = 1; i + 1 < n_matches; i++) {
    double here = matches[i].correlation;

    if (i != best && here > matches[i - 1].correlation && here >= matches[i + 1].correlation)
      rival = MAX (rival, here);
  }
  return rival;
}

/* How far the top of the parabola through three matches is from the middle one. */
static double
refine_peak (const Match *peak)
{
  double before = peak[-1].correlation, after = peak[1].correlation;
  double curvature = before - 2 * peak->correlation + after;

  return curvature < 0 ? (before - after) / (2 * curvature) : 0;
}

/* In standard errors, by Fisher's transformation. */
static double
significance_of (double correlation, double observations)
{
  return atanh (MIN (correlation, MAX_CORRELATION)) * sqrt (MAX (observations - 3, 0));
}

gboolean
plug_lip_sync_estimate (const PlugLipSync *sync, PlugLipSyncResult *result, GError **error)
{
  /* Two more each way, so that a peak at the limit still has both its sides. */
  enum {
    REACH = MAX_LAG + 2,
    N_LAGS = 2 * REACH + 1
  };
  g_autoptr (GArray) opening = keep_syllables (sync->opening.values);
  g_autoptr (GArray) loudness = keep_syllables (sync->loudness.values);
  Match matches[N_LAGS];
  int best = REACH;

  *result = (PlugLipSyncResult){ 0 };
  for (int i = 0; i < N_LAGS; i++)
    matches[i] =
        compare (opening, loudness, sync->opening.first - sync->loudness.first + i - REACH);
  if (matches[REACH].overlap < MIN_OVERLAP)
    return plug_fail (
        error, PLUG_ERROR_NOT_FOUND, "the mouth and the audio have less than 3 s in common");
  for (int i = 0; i < N_LAGS; i++) {
    if (matches[i].correlation > matches[best].correlation)
      best = i;
  }

  double correlation = matches[best].correlation;
  double observations = matches[best].weight / steps_per_observation (opening, loudness);
  double significance = significance_of (correlation, observations);

  if (correlation < MIN_CORRELATION || significance < MIN_SIGNIFICANCE || best == 0 ||
      best == N_LAGS - 1)
    return plug_fail (error, PLUG_ERROR_NOT_FOUND,
        "the mouth does not follow the audio at any offset within 1 s");
  if (significance - significance_of (find_rival (matches, N_LAGS, best), observations) < MIN_LEAD)
    return plug_fail (error, PLUG_ERROR_NOT_FOUND,
        "the mouth follows the audio about as well at several offsets");

  result->offset = llround ((best - REACH + refine_peak (&matches[best])) * STEP);
  result->confidence = 1 - pow (MIN_SIGNIFICANCE / significance, 2) / 2;
  return TRUE;
}

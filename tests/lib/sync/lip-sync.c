#include "sync/lip-sync.h"
#include "suite.h"

#include <math.h>

#define RATE 4000
#define SECOND 1e9

/* How far the mouth is open in each millisecond: syllables of any length, with pauses. */
static float *
make_speech (guint32 seed, guint seconds)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (seed);
  float *speech = g_new0 (float, (seconds + 2) * 1000);

  for (guint at = 0; at < seconds * 1000;) {
    guint length = (guint) g_rand_int_range (random, 100, 320);
    double strength = g_rand_double_range (random, 0.3, 1);

    for (guint i = 0; i < length; i++)
      speech[at++] = (float) (strength * pow (sin (G_PI * i / length), 2));
    at += (guint) g_rand_int_range (random, 0, g_rand_double (random) < 0.2 ? 700 : 60);
  }
  return speech;
}

static PlugHeader *
face_with (const char *name)
{
  PlugHeader *header = plug_header_new ("face");

  plug_header_add_value (header, "EyeBlinkLeft", PLUG_KIND_SCALAR, PLUG_NONE, 0);
  plug_header_add_value (header, name, PLUG_KIND_SCALAR, PLUG_NONE, 0);
  return sealed (header);
}

/* The face is at 30 Hz and @lag seconds behind, is noisy, and is out of view for a second. */
static gboolean
estimate (const float *voice, const float *mouth, guint seconds, double lag,
    PlugLipSyncResult *result, GError **error)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (1);
  g_autoptr (PlugLipSync) sync = plug_lip_sync_new ();
  g_autoptr (PlugHeader) header = face_with ("JawOpen");
  g_autofree float *samples = g_new (float, seconds *RATE);

  for (guint i = 0; i < seconds * RATE; i++)
    samples[i] = (float) (voice[i * 1000 / RATE] * sin (i * 0.3) / 2 +
        g_rand_double_range (random, -0.02, 0.02));
  plug_lip_sync_add_audio (sync, (guint64) (2 * SECOND), samples, seconds * RATE, RATE);

  for (guint i = 0; i < seconds * 30; i++) {
    float frame[] = { 0, mouth[i * 1000 / 30] + (float) g_rand_double_range (random, -0.2, 0.2) };

    if (i / 30 != 5)
      plug_lip_sync_add_frame (sync, header, (guint64) ((2 + lag + i / 30.0) * SECOND), frame);
  }
  return plug_lip_sync_estimate (sync, result, error);
}

START_TEST (finds_the_shift)
{
  double worst = 0;

  for (int lag = -1000; lag <= 1000; lag += 125) {
    g_autofree float *speech = make_speech ((guint32) lag, 12);
    PlugLipSyncResult result;

    ck_assert_msg (estimate (speech, speech, 12, lag / 1e3, &result, NULL), "declined %d", lag);
    ck_assert (result.confidence > 0.7 && result.confidence < 1);
    worst = MAX (worst, fabs ((double) result.offset / 1e6 + lag));
  }
  ck_assert_double_lt (worst, 5);
}
END_TEST

/* Four syllables a second, of which only the strengths differ. */
static float *
make_chant (guint32 seed, guint seconds)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (seed);
  float *chant = g_new (float, seconds * 1000);
  double strength = 0;

  for (guint i = 0; i < seconds * 1000; i++) {
    if (i % 250 == 0)
      strength = g_rand_double_range (random, 0.2, 1);
    chant[i] = (float) (strength * pow (sin (G_PI * i / 250), 2));
  }
  return chant;
}

START_TEST (sees_through_a_rhythm)
{
  for (guint32 seed = 0; seed < 10; seed++) {
    g_autofree float *chant = make_chant (seed, 20);
    g_autofree float *other = make_chant (seed + 100, 20);
    PlugLipSyncResult result;

    ck_assert_msg (estimate (chant, chant, 20, 0.3, &result, NULL), "seed %u declined", seed);
    ck_assert_double_eq_tol ((double) result.offset / SECOND, -0.3, 0.005);
    ck_assert_msg (!estimate (chant, other, 20, 0, &result, NULL), "seed %u matched", seed);
  }
}
END_TEST

START_TEST (declines_unrelated_speech)
{
  for (guint32 seed = 0; seed < 100; seed++) {
    guint seconds = 5 + seed % 20;
    g_autofree float *voice = make_speech (seed, seconds);
    g_autofree float *mouth = make_speech (seed + 1000, seconds);
    PlugLipSyncResult result;

    ck_assert_msg (!estimate (voice, mouth, seconds, 0, &result, NULL), "seed %u matched", seed);
    ck_assert_int_eq (result.offset, 0);
  }
}
END_TEST

START_TEST (says_why_it_declines)
{
  g_autofree float *speech = make_speech (7, 20);
  g_autofree float *still = g_new0 (float, 20000);
  g_autofree float *beat = g_new (float, 20000);
  g_autoptr (GError) brief = NULL, silent = NULL, far = NULL, steady = NULL;
  PlugLipSyncResult result;

  for (guint i = 0; i < 20000; i++)
    beat[i] = i % 400 < 150 ? 1 : 0;
  ck_assert (!estimate (speech, speech, 2, 0, &result, &brief));
  assert_error (brief, PLUG_ERROR_NOT_FOUND, "less than 3 s");
  ck_assert (!estimate (still, speech, 20, 0, &result, &silent));
  assert_error (silent, PLUG_ERROR_NOT_FOUND, "does not follow");
  ck_assert (!estimate (speech, speech, 20, 1.7, &result, &far));
  assert_error (far, PLUG_ERROR_NOT_FOUND, "within 1 s");
  ck_assert (!estimate (beat, beat, 20, 0.1, &result, &steady));
  assert_error (steady, PLUG_ERROR_NOT_FOUND, "several offsets");
}
END_TEST

START_TEST (knows_a_mouth_by_its_name)
{
  const char *names[] = { "JawOpen", "blendShape1.jaw_open", "A", "aa", "AU26_r", "JawLeft", "あ" };

  for (guint i = 0; i < G_N_ELEMENTS (names); i++) {
    g_autoptr (PlugHeader) header = face_with (names[i]);

    ck_assert_int_eq (plug_lip_sync_has_mouth (header), i < 5);
  }
}
END_TEST

void
add_tests (TCase *tests)
{
  tcase_add_test (tests, finds_the_shift);
  tcase_add_test (tests, sees_through_a_rhythm);
  tcase_add_test (tests, declines_unrelated_speech);
  tcase_add_test (tests, says_why_it_declines);
  tcase_add_test (tests, knows_a_mouth_by_its_name);
}

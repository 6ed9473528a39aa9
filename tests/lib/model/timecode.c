#include "model/timecode.h"

#include "../suite.h"

static PlugHeader *
make_header (const char *timecode, const char *base)
{
  PlugHeader *header = plug_header_new ("face");

  plug_header_set_metadata (header, "timecode", timecode);
  plug_header_set_metadata (header, "timecode-base", base);
  return header;
}

static void
assert_shows (const PlugClock *clock, gint64 time, const char *expected)
{
  g_autoptr (GString) text = g_string_new (NULL);

  plug_clock_append_timecode (clock, time, text);
  ck_assert_str_eq (text->str, expected);
}

static const struct {
  const char *timecode, *base;
  double seconds;
} known[] = {
  { "10:00:00:00", "24000/1001", 36036 },
  { "10:00:00:00", "23.976", 36036 },
  { "10:00:00:12.500", "25", 36000.5 },
  { "00:01:00;02", "30000/1001", 1800 * 1.001 / 30 },
  { "01:00:00;00", "30", 107892 * 1.001 / 30 },
  { "00:01:00;04", "59.94", 3600 * 1.001 / 60 },
  { "24:53:15:35.250", "60", 5375735.25 / 60 },
  { "999:59:59:00", "2147483647/2147483646", 7199998 * (2147483646.0 / 2147483647) },
};

START_TEST (timecode_counts_frames)
{
  g_autoptr (PlugHeader) header = make_header (known[_i].timecode, known[_i].base);
  PlugClock clock = plug_clock_from_header (header);

  ck_assert_double_eq_tol ((double) clock.timecode_origin / 1e9, known[_i].seconds, 1e-8);
  assert_shows (&clock, 0, known[_i].timecode);
}
END_TEST

/* Counts as SMPTE 12M describes it, through midnight. */
START_TEST (drop_frame_skips_two_numbers_in_nine_minutes_of_ten)
{
  g_autoptr (PlugHeader) header = make_header ("23:50:00;00", "30000/1001");
  PlugClock clock = plug_clock_from_header (header);
  gint64 count = 0;

  for (guint number = 0; number < 12 * 60 * 30; number++) {
    guint minute = 23 * 60 + 50 + number / 1800;
    gboolean is_skipped = number % 1800 < 2 && minute % 10 != 0;
    g_autofree char *text = g_strdup_printf (
        "%02u:%02u:%02u;%02u", minute / 60 % 24, minute % 60, number / 30 % 60, number % 30);
    PlugTimecode timecode;

    if (!plug_timecode_parse (text, &timecode) ||
        plug_timecode_fits (&timecode, clock.rate) == is_skipped)
      ck_abort_msg ("%s", text);
    if (!is_skipped && (number % 1800 < 40 || number % 1800 > 1790))
      assert_shows (&clock, count * 1001 * PLUG_SECOND / 30000, text);
    count += !is_skipped;
  }
}
END_TEST

START_TEST (nonsense_is_refused)
{
  static const char *const rates[] = { "", "0", "30/0", "1/2", "1001", "-24", "24x", "2.5/1",
    "99999999999999999999999" };
  static const char *const timecodes[] = { "", "1:2:3", "00:60:00:00", "00:00:00:", "00:00:00:1000",
    "00:00:00:-1", "00:00:00:01 " };
  PlugTimecodeRate rate = PLUG_TIMECODE_WHOLE_RATE (25);
  PlugTimecode timecode;

  for (guint i = 0; i < G_N_ELEMENTS (rates); i++)
    ck_assert_msg (!plug_timecode_rate_parse (rates[i], &rate), "%s", rates[i]);
  for (guint i = 0; i < G_N_ELEMENTS (timecodes); i++)
    ck_assert_msg (!plug_timecode_parse (timecodes[i], &timecode), "%s", timecodes[i]);
  ck_assert (!plug_timecode_rate_drop_frames (&rate));
  ck_assert_uint_eq (rate.n, 25);
}
END_TEST

START_TEST (trimming_moves_both_clocks)
{
  g_autoptr (PlugHeader) header = make_header ("00:00:00:00", "24000/1001");

  plug_header_set_metadata (header, "time-origin", "1700000000.000000001");
  plug_clock_trim (header, -1001 * PLUG_MILLISECOND);
  ck_assert_str_eq (plug_header_get_metadata (header, "timecode"), "23:59:59:00");
  ck_assert_str_eq (plug_header_get_metadata (header, "time-origin"), "1699999998.999000001");
}
END_TEST

START_TEST (another_rate_keeps_the_reading)
{
  g_autoptr (PlugHeader) header = make_header ("10:00:00:12", "24000/1001");
  PlugClock clock = plug_clock_from_header (header);

  plug_clock_set_rate (&clock, PLUG_TIMECODE_WHOLE_RATE (60));
  assert_shows (&clock, PLUG_SECOND, "10:00:01:30");
}
END_TEST

void
add_tests (TCase *tests)
{
  tcase_add_loop_test (tests, timecode_counts_frames, 0, G_N_ELEMENTS (known));
  tcase_add_test (tests, drop_frame_skips_two_numbers_in_nine_minutes_of_ten);
  tcase_add_test (tests, nonsense_is_refused);
  tcase_add_test (tests, trimming_moves_both_clocks);
  tcase_add_test (tests, another_rate_keeps_the_reading);
}

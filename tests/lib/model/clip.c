#include "model/clip.h"

#include "../suite.h"

/* Entries as "VALUE@TIME+DURATION", with "gap" for the value of a gap. */
static void
assert_entries (const PlugClip *clip, const char *expected)
{
  g_autoptr (GString) text = g_string_new (NULL);

  for (PlugClipEntry entry = PLUG_CLIP_ENTRY_INIT; plug_clip_next (clip, &entry);) {
    if (entry.values == NULL)
      g_string_append (text, "gap");
    else if (clip->n_values > 0)
      g_string_append_printf (text, "%g", entry.values[clip->n_values - 1]);
    g_string_append_printf (text, "@%u+%u ", (guint) entry.time, (guint) entry.duration);
  }
  ck_assert_str_eq (g_strchomp (text->str), expected);
}

START_TEST (frames_and_gaps_come_in_order)
{
  g_autoptr (PlugClip) clip = plug_clip_new (2);

  plug_clip_add_gap (clip, 5, 5);
  plug_clip_add_frame (clip, 10, 1, (float[]){ 0, 1 });
  plug_clip_add_frame (clip, 20, 99, (float[]){ 0, 2 });
  plug_clip_add_gap (clip, 25, 5);
  plug_clip_add_gap (clip, 30, 5);
  plug_clip_add_frame (clip, 40, 7, (float[]){ 0, 3 });
  assert_entries (clip, "gap@5+5 1@10+10 2@20+5 gap@25+5 gap@30+5 3@40+7");
  ck_assert_uint_eq (plug_clip_start (clip), 5);
  ck_assert_uint_eq (clip->end, 47);

  plug_clip_clear (clip);
  ck_assert (plug_clip_is_empty (clip));
  assert_entries (clip, "");
}
END_TEST

START_TEST (growing_keeps_the_frames)
{
  g_autoptr (PlugClip) clip = plug_clip_new (1);

  plug_clip_reserve (clip, 3);
  for (guint i = 0; i < 100; i++)
    plug_clip_add_frame (clip, i, 1, (float[]){ (float) i });
  for (guint i = 0; i < 100; i++)
    ck_assert (clip->times[i] == i && *plug_clip_frame (clip, i) == (float) i);
}
END_TEST

START_TEST (a_frame_of_no_values_is_not_a_gap)
{
  g_autoptr (PlugClip) clip = plug_clip_new (0);

  plug_clip_add_frame (clip, 1, 2, NULL);
  assert_entries (clip, "@1+2");
}
END_TEST

void
add_tests (TCase *tests)
{
  tcase_add_test (tests, frames_and_gaps_come_in_order);
  tcase_add_test (tests, growing_keeps_the_frames);
  tcase_add_test (tests, a_frame_of_no_values_is_not_a_gap);
}

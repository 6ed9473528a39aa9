#include "input/edit.h"

#include "model/select.h"

const CliStep *
cli_edit_find (const CliEdit *edit, const char *option)
{
  for (guint i = 0; i < edit->n_steps; i++) {
    if (g_str_equal (edit->steps[i].option, option))
      return &edit->steps[i];
  }
  return NULL;
}

const char *
cli_edit_get (const CliEdit *edit, const char *option)
{
  const CliStep *step = cli_edit_find (edit, option);

  return step != NULL && !step->is_idle ? step->value : NULL;
}

PlugRate
cli_edit_get_rate (const CliEdit *edit)
{
  const char *text = cli_edit_get (edit, "rate");
  char *rest = NULL;
  guint n = g_ascii_strtoull (text != NULL ? text : "0", &rest, 10);

  return (PlugRate){ n, *rest == '/' ? g_ascii_strtoull (rest + 1, NULL, 10) : 1 };
}

gboolean
cli_edit_cuts (const CliEdit *edit)
{
  return edit->start > 0 || GST_CLOCK_TIME_IS_VALID (edit->end);
}

gboolean
cli_edit_makes_frames (const CliEdit *edit)
{
  for (guint i = 0; i < edit->n_steps; i++) {
    if (!edit->steps[i].is_idle)
      return TRUE;
  }
  return FALSE;
}

gboolean
cli_edit_is_empty (const CliEdit *edit)
{
  return edit->shift == 0 && !cli_edit_makes_frames (edit) && edit->scene == NULL &&
      !edit->drops_scene_frames && !cli_edit_cuts (edit);
}

PlugHeader *
cli_edit_dup_selected_header (const CliEdit *edit, PlugHeader *header)
{
  g_autoptr (PlugMatch) match = plug_match_parse (
      header, cli_edit_get (edit, "select"), cli_edit_get (edit, "choose"), TRUE, NULL);
  g_autoptr (PlugSelection) selection = match != NULL ? plug_selection_new (match, NULL) : NULL;

  return selection != NULL ? plug_header_ref (plug_selection_get_header (selection)) : NULL;
}

#include "base/fill.h"

#include "base/error.h"
#include "base/limits.h"
#include "base/units.h"

#include <math.h>

#define MAX_UNCOUNTED 1000

static const char *
format_seconds (char text[G_ASCII_DTOSTR_BUF_SIZE], guint64 time)
{
  double milliseconds = rint ((double) time / PLUG_MILLISECOND);

  return g_ascii_formatd (text, G_ASCII_DTOSTR_BUF_SIZE, "%.14g", milliseconds / 1000);
}

gboolean
plug_fill_add (PlugFill *fill, guint64 from, guint64 to, guint rate_n, guint rate_d, GError **error)
{
  double n_frames = to > from ? (double) (to - from) / PLUG_SECOND * rate_n / rate_d : 0;
  char start[G_ASCII_DTOSTR_BUF_SIZE];
  char end[G_ASCII_DTOSTR_BUF_SIZE];

  if (n_frames <= MAX_UNCOUNTED)
    return TRUE;
  fill->n_frames += n_frames;
  return fill->n_frames <= PLUG_MAX_FILLED_FRAMES ||
      plug_fail (error, PLUG_ERROR_LIMIT,
          "filling the time from %s s to %s s would bring the frames that are made up to %.0f, "
          "past the limit of 10,000,000; check the input's times",
          format_seconds (start, from), format_seconds (end, to), fill->n_frames);
}

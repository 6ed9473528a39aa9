#include "formats/bvh/row-printer.h"

#include "base/containers.h"
#include "formats/number-dsp.h"
#include "formats/number.h"

#include <math.h>

/* A millionth of a degree is under a tenth of a float's step in a quaternion. */
#define ANGLE_DECIMALS 6
#define ANGLE_PARTS 1e6

typedef struct {
  const float *value;
  double origin;
  double unit;
  guint n_angles_before; /* in the row */

  /* Most joints with position channels never move, so the last text is kept. */
  float printed;
  gsize length;
  char text[PLUG_NUMBER_ROOM];
} FloatChannel;

struct _PlugBvhRowPrinter {
  GArray *floats;
  GPtrArray *angles;

  /* By angle, from the first row on. */
  double *degrees;
  PlugHalfText *heads;
  PlugHalfText *tails;
};

PlugBvhRowPrinter *
plug_bvh_row_printer_new (void)
{
  PlugBvhRowPrinter *printer = g_new0 (PlugBvhRowPrinter, 1);

  printer->floats = g_array_new (FALSE, FALSE, sizeof (FloatChannel));
  printer->angles = g_ptr_array_new ();
  return printer;
}

void
plug_bvh_row_printer_free (PlugBvhRowPrinter *printer)
{
  g_array_unref (printer->floats);
  g_ptr_array_unref (printer->angles);
  g_free (printer->degrees);
  g_free (printer->heads);
  g_free (printer->tails);
  g_free (printer);
}

void
plug_bvh_row_printer_add_angle (PlugBvhRowPrinter *printer, const double *degrees)
{
  g_ptr_array_add (printer->angles, (gpointer) degrees);
}

void
plug_bvh_row_printer_add_float (
    PlugBvhRowPrinter *printer, const float *value, double origin, double unit)
{
  FloatChannel channel = { value, origin, unit, printer->angles->len, .printed = NAN };

  g_array_append_val (printer->floats, channel);
}

gboolean
plug_bvh_row_printer_has_channels (const PlugBvhRowPrinter *printer)
{
  return printer->floats->len > 0 || printer->angles->len > 0;
}

static char *
print_shortest (char *at, float value, double origin, double unit)
{
  if (origin == 0)
    return plug_print_float_in_unit (at, value, unit);

  double exact = value / unit - origin;
  double scale = 1;

  for (guint n_decimals = 0; fabs (exact * scale) < 1e15 && scale < 1e15; n_decimals++) {
    double digits = rint (exact * scale);

    if ((float) ((digits / scale + origin) * unit) == value)
      return plug_print_fixed (at, (gint64) digits, n_decimals);
    scale *= 10;
  }
  return plug_print_double (at, exact);
}

static void
update_float (FloatChannel *channel)
{
  if (*channel->value == channel->printed)
    return;
  channel->printed = *channel->value;
  channel->length =
      (gsize) (print_shortest (channel->text, channel->printed, channel->origin, channel->unit) -
          channel->text);
}

static void
update_angles (PlugBvhRowPrinter *printer)
{
  guint n_angles = printer->angles->len;

  if (printer->degrees == NULL) {
    printer->degrees = g_new0 (double, plug_pad_to_lanes (n_angles));
    printer->heads = g_new (PlugHalfText, plug_pad_to_lanes (n_angles));
    printer->tails = g_new (PlugHalfText, plug_pad_to_lanes (n_angles));
  }
  for (guint i = 0; i < n_angles; i++)
    printer->degrees[i] = *(const double *) printer->angles->pdata[i];
  plug_number_dsp ()->print_millionths (printer->degrees, n_angles, printer->heads, printer->tails);
}

static G_GNUC_NO_INLINE char *
print_huge_angle (char *at, double degrees)
{
  return isfinite (degrees) ? plug_print_fixed (at, llrint (degrees * ANGLE_PARTS), ANGLE_DECIMALS)
                            : plug_print_double (at, degrees);
}

static inline char *
copy_angles (char *at, const PlugBvhRowPrinter *printer, gsize from, gsize to)
{
  const PlugHalfText *heads = printer->heads;
  const PlugHalfText *tails = printer->tails;

  for (gsize i = from; i < to; i++) {
    guint8 length = (guint8) tails[i].text[sizeof (PlugHalfText) - 1];

    memcpy (at, &heads[i], sizeof (PlugHalfText));
    memcpy (at + sizeof (PlugHalfText), &tails[i], sizeof (PlugHalfText));
    at = G_LIKELY (length > 0) ? at + length : print_huge_angle (at, printer->degrees[i]);
    *at++ = ' ';
  }
  return at;
}

void
plug_bvh_row_printer_print (PlugBvhRowPrinter *printer, GString *out)
{
  gsize start = out->len;
  gsize room = ((gsize) printer->floats->len + printer->angles->len) * PLUG_NUMBER_ROOM;
  char *at = g_string_set_size (out, start + room)->str + start;
  guint n_copied = 0;

  PLUG_FOR_ELEMENTS (FloatChannel, channel, printer->floats)
    update_float (channel);
  update_angles (printer);

  PLUG_FOR_ELEMENTS (FloatChannel, channel, printer->floats) {
    at = copy_angles (at, printer, n_copied, channel->n_angles_before);
    n_copied = channel->n_angles_before;
    memcpy (at, channel->text, sizeof channel->text);
    at += channel->length;
    *at++ = ' ';
  }
  at = copy_angles (at, printer, n_copied, printer->angles->len);
  at[-1] = '\n';
  g_string_truncate (out, (gsize) (at - out->str));
}

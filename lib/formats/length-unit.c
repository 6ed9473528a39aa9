#include "formats/length-unit.h"

#include <string.h>

double
plug_length_unit_size (const char *unit)
{
  static const struct {
    const char *names;
    double metres;
  } units[] = {
    { " m meters metres meter metre ", 1 },
    { " dm decimeters decimetres ", 0.1 },
    { " cm centimeters centimetres ", 0.01 },
    { " mm millimeters millimetres ", 0.001 },
    { " in inch inches ", 0.0254 },
    { " ft foot feet ", 0.3048 },
  };
  g_autofree char *lower = g_ascii_strdown (unit != NULL ? unit : "", -1);
  g_autofree char *word = g_strconcat (" ", lower, " ", NULL);

  for (guint i = 0; i < G_N_ELEMENTS (units); i++) {
    if (strstr (units[i].names, word) != NULL)
      return units[i].metres;
  }
  return 0;
}

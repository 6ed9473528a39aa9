#include "formats/digits.h"

/* clang-format off */
#define ONE(a, b, c) { \
    .text = { '.', '0' + (a), '0' + (b), '0' + (c) }, \
    .n_leading = ((a) == 0) + ((a) + (b) == 0), \
    .n_trailing = ((c) == 0) + ((b) + (c) == 0) }
#define TEN(a, b) ONE (a, b, 0), ONE (a, b, 1), ONE (a, b, 2), ONE (a, b, 3), ONE (a, b, 4), \
    ONE (a, b, 5), ONE (a, b, 6), ONE (a, b, 7), ONE (a, b, 8), ONE (a, b, 9)
#define HUNDRED(a) TEN (a, 0), TEN (a, 1), TEN (a, 2), TEN (a, 3), TEN (a, 4), \
    TEN (a, 5), TEN (a, 6), TEN (a, 7), TEN (a, 8), TEN (a, 9)
/* clang-format on */

const PlugThreeDigits plug_three_digits[1000] = { HUNDRED (0), HUNDRED (1), HUNDRED (2),
  HUNDRED (3), HUNDRED (4), HUNDRED (5), HUNDRED (6), HUNDRED (7), HUNDRED (8), HUNDRED (9) };

char *
plug_print_whole (char *at, guint64 value)
{
  guint16 groups[6];
  guint n_groups = 0;

  for (; value >= 1000; value /= 1000)
    groups[n_groups++] = value % 1000;
  for (at = plug_print_below_thousand (at, value); n_groups > 0; at += 3)
    memcpy (at, plug_three_digits[groups[--n_groups]].text + 1, 3);
  return at;
}

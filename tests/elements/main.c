#include "suite.h"

int
main (int argc, char **argv)
{
  gst_check_init (&argc, &argv);

  Suite *suite = suite_create (argv[0]);
  TCase *tests = tcase_create ("elements");

  suite_add_tcase (suite, tests);
  add_tests (tests);

  SRunner *runner = srunner_create (suite);

  srunner_run_all (runner, CK_ENV);

  gboolean passed = srunner_ntests_run (runner) > 0 && srunner_ntests_failed (runner) == 0;

  srunner_free (runner);
  return passed ? 0 : 1;
}

/* The entry point for libFuzzer. PLUG_FUZZ_TARGET names the target. */
#include "target.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput (const guint8 *data, gsize size);

/* GLib would raise SIGTRAP, on which libFuzzer does not save the input. */
static void
abort_on_warning (const char *domain, GLogLevelFlags level, const char *message, gpointer user_data)
{
  g_printerr ("%s\n", message);
  if (level & (G_LOG_LEVEL_ERROR | G_LOG_LEVEL_CRITICAL | G_LOG_LEVEL_WARNING))
    abort ();
}

int
LLVMFuzzerTestOneInput (const guint8 *data, gsize size)
{
  static const FuzzTarget *target;

  if (target == NULL) {
    g_log_set_default_handler (abort_on_warning, NULL);
    target = fuzz_find_target (g_getenv ("PLUG_FUZZ_TARGET"));
  }
  target->run (data, size);
  return 0;
}

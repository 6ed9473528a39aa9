/* The entry point for libFuzzer. PLUG_FUZZ_TARGET names the target. */
#include "target.h"

int LLVMFuzzerTestOneInput (const guint8 *data, gsize size);

int
LLVMFuzzerTestOneInput (const guint8 *data, gsize size)
{
  static const FuzzTarget *target;

  if (target == NULL) {
    g_log_set_always_fatal (G_LOG_LEVEL_CRITICAL | G_LOG_LEVEL_WARNING);
    target = fuzz_find_target (g_getenv ("PLUG_FUZZ_TARGET"));
  }
  target->run (data, size);
  return 0;
}

#include "net/protocol.h"

void
plug_protocol_report (const PlugProtocolOptions *options, gpointer user_data, gboolean is_warning,
    const char *format, ...)
{
  va_list arguments;

  if (options->report == NULL)
    return;

  va_start (arguments, format);
  g_autofree char *text = g_strdup_vprintf (format, arguments);
  va_end (arguments);
  options->report (user_data, text, is_warning);
}

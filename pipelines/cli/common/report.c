#include "common/report.h"

#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

#define ERASE_LINE "\r\033[K"
#define DEFAULT_COLUMNS 80
#define PROGRESS_INTERVAL (300 * G_TIME_SPAN_MILLISECOND)

static GMutex lock;
static gboolean status_is_shown;
static gint64 progress_due; /* 0 until work begins */

static gboolean
steers_terminal (gunichar c)
{
  gboolean reorders_text = (c >= 0x202a && c <= 0x202e) || (c >= 0x2066 && c <= 0x2069);

  return g_unichar_iscntrl (c) || reorders_text || c == 0x2028 || c == 0x2029;
}

static char *
escape (const char *text)
{
  GString *safe = g_string_new (NULL);

  while (*text != '\0') {
    gunichar c = g_utf8_get_char_validated (text, -1);

    if (!g_unichar_validate (c)) {
      g_string_append_printf (safe, "\\x%02x", (guchar) *text++);
      continue;
    }
    if (steers_terminal (c))
      g_string_append_printf (safe, "\\u%04x", c); /* which is also right inside JSON */
    else
      g_string_append_unichar (safe, c);
    text = g_utf8_next_char (text);
  }
  return g_string_free (safe, FALSE);
}

static char *format_safely (const char *format, va_list arguments) G_GNUC_PRINTF (1, 0);

static char *
format_safely (const char *format, va_list arguments)
{
  g_autofree char *text = g_strdup_vprintf (format, arguments);

  return escape (text);
}

/* The lock is held. */
static void
erase_status (void)
{
  if (status_is_shown)
    fputs (ERASE_LINE, stderr);
  status_is_shown = FALSE;
}

/* Takes @line. */
static void
write_line (FILE *stream, const char *prefix, char *line)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);

  erase_status ();
  fprintf (stream, "%s%s\n", prefix, line);
  fflush (stream);
  g_free (line);
}

#define DEFINE_PRINTER(name, stream, prefix) \
  void name (const char *format, ...) \
  { \
    va_list arguments; \
\
    va_start (arguments, format); \
    write_line (stream, prefix, format_safely (format, arguments)); \
    va_end (arguments); \
  }

DEFINE_PRINTER (cli_print, stdout, "")
DEFINE_PRINTER (cli_note, stderr, "")
DEFINE_PRINTER (cli_warn, stderr, "plug: warning: ")
DEFINE_PRINTER (cli_error, stderr, "plug: ")

/* A line that wrapped could not be erased. */
static void
cut_to_terminal (char *line)
{
  struct winsize size = { 0 };
  gboolean is_known = ioctl (STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0;
  int room = (is_known ? size.ws_col : DEFAULT_COLUMNS) - 1;

  for (; *line != '\0'; line = g_utf8_next_char (line)) {
    room -= g_unichar_iswide (g_utf8_get_char (line)) ? 2 : 1;
    if (room < 0)
      break;
  }
  *line = '\0';
}

void
cli_status (const char *format, ...)
{
  va_list arguments;

  if (!isatty (STDERR_FILENO))
    return;
  va_start (arguments, format);
  g_autofree char *line = format_safely (format, arguments);
  va_end (arguments);

  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);

  cut_to_terminal (line);
  fprintf (stderr, ERASE_LINE "%s", line);
  status_is_shown = TRUE;
}

void
cli_status_clear (void)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);

  erase_status ();
}

static gboolean
take_progress_turn (void)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);
  gint64 now = g_get_monotonic_time ();
  gboolean has_begun = progress_due != 0;

  if (now < progress_due)
    return FALSE;
  progress_due = now + PROGRESS_INTERVAL;
  return has_begun;
}

void
cli_progress (const char *activity, double done)
{
  if (take_progress_turn ())
    cli_status ("%s: %d%%", activity, (int) (100 * MIN (done, 1)));
}

void
cli_progress_disable (void)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);

  progress_due = G_MAXINT64;
}

static CliText text_printf (const char *format, ...) G_GNUC_PRINTF (1, 2);

static CliText
text_printf (const char *format, ...)
{
  CliText result;
  va_list arguments;

  va_start (arguments, format);
  g_vsnprintf (result.text, sizeof result.text, format, arguments);
  va_end (arguments);
  return result;
}

CliText
cli_size (guint64 bytes)
{
  static const char *const units[] = { "kB", "MB", "GB", "TB" };
  double amount = bytes / 1000.0;
  guint unit = 0;

  if (bytes < 1000)
    return cli_count (bytes, "byte");
  for (; amount >= 999.95 && unit + 1 < G_N_ELEMENTS (units); unit++)
    amount /= 1000;
  return text_printf ("%.1f %s", amount, units[unit]);
}

CliText
cli_duration (guint64 time)
{
  guint64 milliseconds = (time / 500000 + 1) / 2;
  guint64 minutes = milliseconds / 60000;

  if (minutes < 10)
    return text_printf ("%.3f s", milliseconds / 1000.0);
  return text_printf ("%" G_GUINT64_FORMAT ":%02u:%06.3f", minutes / 60, (guint) (minutes % 60),
      (milliseconds % 60000) / 1000.0);
}

CliText
cli_distance (double metres)
{
  return metres < 1 ? text_printf ("%.4g mm", metres * 1000) : text_printf ("%.4g m", metres);
}

CliText
cli_bound (PlugBound bound)
{
  if (plug_bound_is_lossless (bound))
    return text_printf ("lossless (as float32 frames, not as text)");
  return text_printf (
      "error within %.6g and %s", bound.tolerance, cli_distance (bound.distance).text);
}

CliText
cli_count (guint64 n, const char *noun)
{
  return text_printf ("%" G_GUINT64_FORMAT " %s%s", n, noun, n == 1 ? "" : "s");
}

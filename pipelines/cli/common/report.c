#include "common/report.h"

#include "common/disk.h"
#include "formats/json/printer.h"

#include <errno.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#define ERASE_LINE "\r\033[K"
#define DEFAULT_COLUMNS 80
#define PROGRESS_INTERVAL (300 * G_TIME_SPAN_MILLISECOND)

static GMutex lock;
static CliWarnings warnings;
static GHashTable *said; /* with CLI_WARN_ONCE */
static gboolean status_is_shown;
static gint64 progress_due; /* 0 until work begins */
static int output_failure;  /* the errno of the first line that standard output did not take */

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

G_GNUC_PRINTF (1, 0)
static char *
format_safely (const char *format, va_list arguments)
{
  g_autofree char *text = g_strdup_vprintf (format, arguments);

  return escape (text);
}

/* The lock is held. stdio would drop what a non-blocking pipe or terminal does not take at once. */
static void
write_text (int fd, const char *text)
{
  if (!cli_write_all (fd, text, strlen (text), NULL) && fd == STDOUT_FILENO && output_failure == 0)
    output_failure = errno;
}

/* The lock is held. */
static void
erase_status (void)
{
  if (status_is_shown)
    write_text (STDERR_FILENO, ERASE_LINE);
  status_is_shown = FALSE;
}

void
cli_set_warnings (CliWarnings how_often)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);

  warnings = how_often;
}

/* The lock is held. */
static gboolean
is_due (const char *warning)
{
  if (warnings != CLI_WARN_ONCE)
    return warnings == CLI_WARN_ALWAYS;
  if (said == NULL)
    said = g_hash_table_new (g_str_hash, g_str_equal);
  return !g_hash_table_contains (said, warning) && g_hash_table_add (said, g_strdup (warning));
}

/* Frees @line. */
static void
write_line (int fd, const char *prefix, gboolean is_warning, char *line)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);
  g_autofree char *text = g_strconcat (prefix, line, "\n", NULL);

  g_free (line);
  if (is_warning && !is_due (text))
    return;
  erase_status ();
  write_text (fd, text);
}

void
cli_print_help (const char *text)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);

  write_text (STDOUT_FILENO, text);
}

int
cli_get_print_failure (void)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);

  return output_failure;
}

#define DEFINE_PRINTER(name, fd, prefix, is_warning) \
  void name (const char *format, ...) \
  { \
    va_list arguments; \
\
    va_start (arguments, format); \
    write_line (fd, prefix, is_warning, format_safely (format, arguments)); \
    va_end (arguments); \
  }

DEFINE_PRINTER (cli_print, STDOUT_FILENO, "", FALSE)
DEFINE_PRINTER (cli_note, STDERR_FILENO, "", TRUE)
DEFINE_PRINTER (cli_warn, STDERR_FILENO, "plug: warning: ", TRUE)
DEFINE_PRINTER (cli_error, STDERR_FILENO, "plug: ", FALSE)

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
  write_text (STDERR_FILENO, ERASE_LINE);
  write_text (STDERR_FILENO, line);
  status_is_shown = TRUE;
}

void
cli_status_clear (void)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);

  erase_status ();
}

static gboolean
is_progress_due (void)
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
  if (is_progress_due ())
    cli_status ("%s: %d%%", activity, (int) (100 * MIN (done, 1)));
}

void
cli_progress_disable (void)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);

  progress_due = G_MAXINT64;
}

G_GNUC_PRINTF (1, 2)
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

const char *
cli_without_subject (const char *message, const char *path)
{
  gboolean has_subject =
      g_str_has_prefix (message, path) && g_str_has_prefix (message + strlen (path), ": ");

  return has_subject ? message + strlen (path) + 2 : message;
}

CliText
cli_count (guint64 n, const char *noun)
{
  return text_printf ("%" G_GUINT64_FORMAT " %s%s", n, noun, n == 1 ? "" : "s");
}

void
cli_json_add_path (GString *json, const char *path)
{
  plug_json_add_string_member (json, "path", path);
  if (g_utf8_validate (path, -1, NULL))
    return;

  g_autofree char *escaped = g_uri_escape_string (path, "/", FALSE);

  plug_json_add_string_member (json, "path_escaped", escaped);
}

/* The end of the line that starts at @at: after a comma or an opening bracket, or before a closing
 * one. An empty list or object stays on one line. Sets @colon if the line has a key. */
static const char *
find_line_end (const char *at, const char **colon)
{
  gboolean in_string = FALSE;

  for (; *at != '\0'; at++) {
    if (*at == '\\')
      at++;
    else if (*at == '"')
      in_string = !in_string;
    if (in_string)
      continue;
    if (*at == ':')
      *colon = at;

    gboolean opens = strchr ("[{", *at) != NULL;
    gboolean next_closes = at[1] == ']' || at[1] == '}';

    if (*at == ',' || opens != next_closes)
      return at + 1;
  }
  return at;
}

void
cli_json_print (const GString *json)
{
  int depth = 0;

  for (const char *at = json->str; *at != '\0';) {
    const char *colon = NULL;
    const char *end = find_line_end (at, &colon);
    const char *value = colon != NULL ? colon + 1 : at;

    depth -= *at == ']' || *at == '}';
    cli_print ("%*s%.*s%s%.*s", 2 * depth, "", colon != NULL ? (int) (colon - at) : 0, at,
        colon != NULL ? " : " : "", (int) (end - value), value);
    depth += end[-1] == '[' || end[-1] == '{';
    at = end;
  }
}

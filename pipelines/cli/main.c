#include "commands.h"
#include "common/pipeline.h"
#include "common/report.h"
#include "common/threads.h"

#include <errno.h>
#include <fcntl.h>
#include <locale.h>
#include <unistd.h>

#define EXIT_USAGE 2

GST_PLUGIN_STATIC_DECLARE (plug);

typedef struct {
  const char *name;
  gboolean (*run) (char **arguments, GError **error);
  const char *summary;
} Command;

static const Command commands[] = {
  { "convert", cli_convert, "Make a take, take it apart, or convert a folder of files" },
  { "restore", cli_restore, "Give back the files from which an archive was made" },
  { "info", cli_info, "Show what a file or folder holds" },
  { "verify", cli_verify, "Check .plm files for damage, and against their sources" },
  { "compare", cli_compare, "Show the worst error between two files" },
  { "record", cli_record, "Record trackers and a microphone, in sync" },
  { "play", cli_play, "Watch a take, or send it as a tracker would" },
  { NULL, NULL, NULL },
};

static void
print_usage (void (*print) (const char *format, ...))
{
  print ("Usage: plug COMMAND [OPTION...]");
  print ("%s", "");
  print ("Capture, compress, record and play avatar animation, in step with its audio.");
  print ("%s", "");
  for (const Command *command = commands; command->name != NULL; command++)
    print ("  %-9s%s", command->name, command->summary);
  print ("%s", "");
  print ("`plug COMMAND --help` lists a command's options.");
}

/* If a standard stream is closed, an output would take its number and receive what is printed. */
static void
hold_standard_streams (void)
{
  for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++) {
    if (fcntl (fd, F_GETFD) < 0)
      open ("/dev/null", O_RDONLY);
  }
}

static void
start_gstreamer (void)
{
  gst_init (NULL, NULL);

  /* A registry that could not start its scanner has loaded the installed plugin already, and the
   * same types cannot be registered twice. */
  g_autoptr (GstPlugin) installed = gst_registry_find_plugin (gst_registry_get (), "plug");

  if (installed == NULL || !gst_plugin_is_loaded (installed))
    GST_PLUGIN_STATIC_REGISTER (plug);
}

static int
run_command (const Command *command, char **arguments)
{
  g_autoptr (GError) error = NULL;
  g_autofree char *name = g_strconcat ("plug ", command->name, NULL);

  g_set_prgname (name);
  g_set_print_handler (cli_print_help);
  hold_standard_streams ();
  cli_threads_init ();
  start_gstreamer ();
  cli_catch_signals ();

  gboolean done = command->run (arguments, &error);

  cli_status_clear ();
  if (done) {
    int failure = cli_get_print_failure ();

    if (failure == ECANCELED)
      cli_raise_caught_signal ();
    /* EPIPE only means that a reader such as `head` has stopped. */
    if (failure != 0 && failure != EPIPE)
      cli_error ("cannot write to standard output: %s", g_strerror (failure));
    return failure == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
  }
  cli_error ("%s", error->message);
  if (error->domain == G_OPTION_ERROR) {
    cli_note ("Try `%s --help`.", name);
    return EXIT_USAGE;
  }
  cli_raise_caught_signal ();
  return EXIT_FAILURE;
}

int
main (int argc, char **argv)
{
  /* Only the character set: numbers read and print the same everywhere. */
  setlocale (LC_CTYPE, "");

  if (argc < 2) {
    print_usage (cli_note);
    return EXIT_USAGE;
  }
  if (g_strv_contains ((const char *[]){ "--help", "-h", "help", NULL }, argv[1])) {
    print_usage (cli_print);
    return EXIT_SUCCESS;
  }
  if (g_str_equal (argv[1], "--version")) {
    cli_print ("plug %s", PLUG_VERSION);
    return EXIT_SUCCESS;
  }
  for (const Command *command = commands; command->name != NULL; command++) {
    if (g_str_equal (argv[1], command->name))
      return run_command (command, argv + 1);
  }
  cli_error ("there is no command '%s'", argv[1]);
  print_usage (cli_note);
  return EXIT_USAGE;
}

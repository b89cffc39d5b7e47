/* What the two programs share. Only this folder prints, or chooses an exit status. */
#ifndef SIM_CLI_CLI_H
#define SIM_CLI_CLI_H

#include <stdio.h>

#include "core/error.h"

enum exit_status {
    EXIT_OK = 0,
    EXIT_FAILED = 1, /* the simulated run was wrong, hung or failed */
    EXIT_USAGE = 2,
    EXIT_NO_ROOM = EXIT_USAGE, /* memory or disk has run out, which says nothing of the run */
};

/* Writes a line to stderr, after the program's name. Control characters become spaces. */
void cli_say(const char *format, ...) PRINTF_LIKE(1);
void cli_say_list(const char *format, va_list arguments) __attribute__((format(printf, 1, 0)));

/* The same, but line ends stay. A user's words must go through cli_one_line first. */
void cli_say_lines(const char *format, ...) PRINTF_LIKE(1);
struct error cli_one_line(const char *text);

enum voice {
    VOICE_PLAIN,
    VOICE_NO_REPEATS,
    VOICE_SILENT, /* for a process that works for another */
};

/* What becomes of cli_say from now on. With any but the first, only one thread may use it. */
void cli_set_voice(enum voice voice);

/* From now on, what is said is kept too. Only one thread may then use cli_say. */
void cli_keep_words(void);

/* The latest lines of that, up to 128 KiB. */
const char *cli_recent_words(void);

/* The last thing that was kept, or that a silent process would have said. */
struct error cli_last_words(void);

/* As one word, with quotes if it needs them. Control characters are escaped, as bash and zsh do it.
 */
void cli_write_for_shell(FILE *out, const char *word);

/* To stdout. A user's words must not steer the terminal. */
void cli_print_plainly(const char *text);

/*
 * Keeps two things from killing us: a write past the limit on file sizes fails like one to a full
 * disk, and a crash or endless loop in a plug-in halts the simulation. A standard stream that is
 * closed stays unusable, and no file takes its number.
 */
void cli_begin(void);

/* Flushes stdout, so that what stderr gets next comes after it. cli_finish tells of a failure. */
bool cli_flush(void);

/* Says so, and exits. For a report in the making, which has no way to fail. */
_Noreturn void cli_out_of_memory(void);

/* Flushes stdout. Returns `status`, unless the output could not be written. */
enum exit_status cli_finish(enum exit_status status);

/* The arguments start after the command's name. */
enum exit_status run_command(int argc, char **argv);
enum exit_status serve_command(int argc, char **argv);
enum exit_status exec_command(int argc, char **argv);
enum exit_status reprogram_command(int argc, char **argv);
enum exit_status show_command(int argc, char **argv);
enum exit_status state_command(int argc, char **argv);
enum exit_status diff_command(int argc, char **argv);
enum exit_status export_command(int argc, char **argv);
enum exit_status replay_command(int argc, char **argv);
enum exit_status import_command(int argc, char **argv);
enum exit_status explain_command(int argc, char **argv);
enum exit_status verify_command(int argc, char **argv);
enum exit_status check_command(int argc, char **argv);
enum exit_status explore_command(int argc, char **argv);
enum exit_status profile_command(int argc, char **argv);
enum exit_status sweep_command(int argc, char **argv);
enum exit_status advise_command(int argc, char **argv);
enum exit_status calibrate_command(int argc, char **argv);
enum exit_status errata_command(int argc, char **argv);

#endif

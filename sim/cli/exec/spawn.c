#include "sim/cli/exec/spawn.h"

#include <errno.h>
#include <fcntl.h>
#include <pty.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    READ_END,
    WRITE_END,
};

struct channels {
    int output[2];
    int errors[2];
    int failure[2]; /* carries errno if the program cannot be run */
};

/* On a terminal a program writes each line at once, so that none is lost when it is killed. */
static bool open_terminal(int ends[2])
{
    struct termios modes;

    if (openpty(&ends[READ_END], &ends[WRITE_END], NULL, NULL, NULL) != 0) {
        return false;
    }
    tcgetattr(ends[WRITE_END], &modes);
    cfmakeraw(&modes);
    tcsetattr(ends[WRITE_END], TCSANOW, &modes);
    fcntl(ends[READ_END], F_SETFD, FD_CLOEXEC);
    fcntl(ends[WRITE_END], F_SETFD, FD_CLOEXEC);
    return true;
}

static void close_end(int *end)
{
    if (*end >= 0) {
        close(*end);
        *end = -1;
    }
}

static void close_ends(struct channels *channels, int which)
{
    close_end(&channels->output[which]);
    close_end(&channels->errors[which]);
    close_end(&channels->failure[which]);
}

/* Closing first frees the descriptor that it needs. */
static bool read_nothing(void)
{
    close(STDIN_FILENO);
    return open("/dev/null", O_RDONLY) == STDIN_FILENO;
}

static _Noreturn void become(char *const *command, bool reads_input, pid_t parent,
                             const struct channels *channels)
{
    sigset_t none;

    setsid();
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    signal(SIGPIPE, SIG_DFL);
    signal(SIGXFSZ, SIG_DFL);
    if (getppid() == parent && (reads_input || read_nothing()) &&
        dup2(channels->output[WRITE_END], STDOUT_FILENO) >= 0 &&
        dup2(channels->errors[WRITE_END], STDERR_FILENO) >= 0) {
        execvp(command[0], command);
    }
    const int cause = errno;

    _exit(write(channels->failure[WRITE_END], &cause, sizeof cause) > 0 ? 127 : 126);
}

/* Returns 0, or the errno of what went wrong. */
static int start(char *const *command, bool reads_input, struct channels *channels, pid_t *process)
{
    const pid_t parent = getpid();
    int cause = 0;

    if (!(open_terminal(channels->output) || pipe2(channels->output, O_CLOEXEC) == 0) ||
        pipe2(channels->errors, O_CLOEXEC) != 0 || pipe2(channels->failure, O_CLOEXEC) != 0) {
        return errno;
    }
    *process = fork();
    if (*process < 0) {
        return errno;
    }
    if (*process == 0) {
        become(command, reads_input, parent, channels);
    }
    close_ends(channels, WRITE_END);
    while (read(channels->failure[READ_END], &cause, sizeof cause) < 0 && errno == EINTR) {
    }
    if (cause != 0) {
        waitpid(*process, NULL, 0);
    }
    return cause;
}

bool spawn(char *const *command, bool reads_input, struct spawned *spawned, struct error *error)
{
    struct channels channels = {{-1, -1}, {-1, -1}, {-1, -1}};
    const int cause = start(command, reads_input, &channels, &spawned->process);

    if (cause != 0) {
        const bool is_here =
            cause == ENOENT && !strchr(command[0], '/') && !access(command[0], X_OK);

        close_ends(&channels, READ_END);
        close_ends(&channels, WRITE_END);
        return FAIL(error, "cannot run %s: %s", command[0],
                    is_here ? "it is not on the PATH; put ./ before it" : strerror(cause));
    }
    close(channels.failure[READ_END]);
    spawned->output = channels.output[READ_END];
    spawned->errors = channels.errors[READ_END];
    fcntl(spawned->output, F_SETFL, O_NONBLOCK);
    fcntl(spawned->errors, F_SETFL, O_NONBLOCK);
    return true;
}

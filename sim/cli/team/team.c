#include "sim/cli/team/team.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "core/text.h"
#include "host/launch.h"
#include "host/loader.h"
#include "sim/cli/cli.h"
#include "sim/cli/team/child.h"

/* What each follower first tells the leader. */
struct greeting {
    uint64_t fingerprint;
    bool is_ready;
    struct error failure;
};

/* Slurm's own variables will not do: a batch script has them too, with no MPI to join. */
static const struct {
    const char *rank;
    const char *size;
} launchers[] = {
    {"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"},
    {"PMI_RANK", "PMI_SIZE"},
    {"PMIX_RANK", "SLURM_STEP_NUM_TASKS"},
};

struct option_spec no_mpi_option(uint64_t *value)
{
    return flag_option("no-mpi", "work alone, even if mpirun has started this process", value);
}

static uint32_t number_in(const char *variable)
{
    const char *const text = launch_variable(variable);
    uint64_t number = 0;

    return text && parse_whole(text, &number) ? clip(number, UINT32_MAX) : 0;
}

static bool is_one_of_several(struct team *team)
{
    for (size_t index = 0; index < ARRAY_LENGTH(launchers); index++) {
        if (launch_variable(launchers[index].rank)) {
            team->is_leader = number_in(launchers[index].rank) == 0;
            team->size = number_in(launchers[index].size);
            return team->size != 1;
        }
    }
    return false;
}

bool team_form(struct team *team, int argc, char **argv)
{
    struct error error;

    *team = (struct team){.is_leader = true, .size = 1};
    if (options_give(argc, argv, "no-mpi") || !is_one_of_several(team)) {
        return true;
    }
    team->mpi = loader_find(MPI_MODULE_FILE, MPI_MODULE_SYMBOL, &error);
    if (!team->mpi) {
        cli_say_lines(
            "cannot work under mpirun: %s\n"
            "  install MPI (Debian: apt install libopenmpi-dev) and build again, or give --no-mpi",
            cli_one_line(error.text).text);
        return false;
    }
    if (!team->is_leader) {
        cli_set_voice(VOICE_SILENT);
        return freopen("/dev/null", "w", stdout) != NULL;
    }
    return true;
}

/* Under the launcher of another MPI, each process finds itself alone. */
static bool start_mpi(struct team *team, struct error *error)
{
    const uint32_t launched = team->size;
    uint32_t rank = 0;

    team->has_started = true;
    team->mpi->start(&rank, &team->size);
    if ((launched == 0 || launched == team->size) && (rank == 0) == team->is_leader) {
        return true;
    }
    error_set(error,
              "%u processes were started, but MPI knows of %u; use the mpirun of the MPI that "
              "cclosim was built with",
              launched, team->size);
    team->size = 1;
    return false;
}

static uint32_t await_message(const struct team *team, void *message, size_t bytes)
{
    uint32_t from = 0;

    while (!team->mpi->poll(&from, message, bytes)) {
        nanosleep(&(struct timespec){.tv_nsec = TEAM_NAP_NS}, NULL);
    }
    return from;
}

static bool check_greeting(const struct greeting *greeting, uint32_t rank, uint64_t fingerprint,
                           struct error *error)
{
    if (!greeting->is_ready) {
        return FAIL(error, "MPI rank %u cannot take part: %s", rank, greeting->failure.text);
    }
    return greeting->fingerprint == fingerprint ||
           FAIL(error,
                "MPI rank %u has other options, other files or another build of cclosim than rank "
                "0; if each is to work alone, give --no-mpi",
                rank);
}

bool team_gather(struct team *team, uint64_t fingerprint, struct error *error)
{
    bool ok = !team->mpi || start_mpi(team, error);

    for (uint32_t count = 1; team->mpi && count < team->size; count++) {
        struct greeting greeting;
        const uint32_t rank = await_message(team, &greeting, sizeof greeting);

        ok = ok && check_greeting(&greeting, rank, fingerprint, error);
    }
    return ok;
}

/* A death is told of after the result, which then means nothing. */
static void do_task(struct child *child, struct tasks *tasks, uint64_t task, uint8_t *reply)
{
    struct error death = {""};

    if (child->process != 0 || child_start(child, tasks, reply, &death)) {
        child_give(child, task);
        child_take(child, tasks, reply, &death);
    }
    memcpy(reply + tasks->result_bytes, death.text, sizeof death.text);
}

/* Without `tasks` it only tells the leader why it has none. */
void team_follow(struct team *team, struct tasks *tasks)
{
    uint8_t *const reply = tasks ? calloc(1, reply_bytes(tasks)) : NULL;
    struct greeting greeting = {
        .fingerprint = tasks ? tasks->fingerprint : 0,
        .failure = tasks ? (struct error){"out of memory"} : cli_last_words(),
    };
    struct child child = {0};
    uint64_t task = NO_TASK;

    greeting.is_ready = reply && child_start(&child, tasks, reply, &greeting.failure);
    if (start_mpi(team, &(struct error){0})) {
        team->mpi->send(0, &greeting, sizeof greeting);
        await_message(team, &task, sizeof task);
    }
    while (reply && task != NO_TASK) {
        do_task(&child, tasks, task, reply);
        team->mpi->send(0, reply, reply_bytes(tasks));
        await_message(team, &task, sizeof task);
    }
    child_end(&child);
    free(reply);
}

void team_disband(struct team *team)
{
    const uint64_t dismissal = NO_TASK;

    if (!team->mpi) {
        return;
    }
    if (!team->has_started && team->is_leader) {
        team_gather(team, 0, &(struct error){0});
    } else if (!team->has_started) {
        team_follow(team, NULL);
    }
    for (uint32_t rank = 1; team->is_leader && rank < team->size; rank++) {
        team->mpi->send(rank, &dismissal, sizeof dismissal);
    }
    team->mpi->end();
    team->mpi = NULL;
}

/* Reads the `calls` of a run. */
#include <stdlib.h>

#include "core/text.h"
#include "sim/scenario/reading.h"

enum {
    MOST_COMMS_OF_A_RUN = 256,
    MOST_OPERATIONS = 32,
};

static bool read_op(struct field op, struct step *step)
{
    static const enum operation halves[] = {OP_SEND, OP_RECV};
    static const enum step_kind kinds[] = {STEP_HOST_BARRIER, STEP_RESET, STEP_REPROGRAM};
    const char *names[MOST_OPERATIONS] = {NULL};
    uint32_t count = 0;
    uint32_t choice = 0;

    for (; operation_names[count]; count++) {
        names[count] = operation_names[count];
    }
    const uint32_t first_half = count;

    for (size_t index = 0; index < ARRAY_LENGTH(halves); index++) {
        names[count++] = operation_name(halves[index]);
    }
    const uint32_t first_kind = count;

    for (size_t index = 0; index < ARRAY_LENGTH(kinds); index++) {
        names[count++] = step_name(&(struct step){.kind = kinds[index]});
    }
    if (!field_choice(op, names, &choice)) {
        return false;
    }
    if (choice >= first_kind) {
        step->kind = kinds[choice - first_kind];
    } else if (choice >= first_half) {
        step->call = (struct job_call){.operation = halves[choice - first_half], .has_peer = true};
    } else {
        step->call.operation = named_operations[choice];
    }
    return true;
}

static bool read_kind(struct field field, const struct field *fields, struct step *step)
{
    if (fields[KEY_OP].node) {
        return read_op(fields[KEY_OP], step);
    }
    step->kind = fields[KEY_DELAY].node ? STEP_DELAY : STEP_EXPECT;
    return fields[KEY_DELAY].node || fields[KEY_EXPECT].node ||
           FAIL_FIELD(field, "a step needs one of the keys op, delay and expect");
}

static bool check_keys(struct field field, const struct field *fields, const struct step *step)
{
    for (enum step_key key = 0; key < STEP_KEY_COUNT; key++) {
        if (fields[key].node && !step_uses(step, key)) {
            return FAIL_FIELD(fields[key], "%s does not use the key %s", step_name(step),
                              step_keys[key]);
        }
    }
    if (step->call.has_peer && (!fields[KEY_RANKS].node || !fields[root_key(&step->call)].node)) {
        return FAIL_FIELD(field, "%s needs the keys ranks, for who calls it, and %s",
                          step_name(step), step_keys[root_key(&step->call)]);
    }
    return true;
}

static bool read_input(struct field field, struct input *input)
{
    static const char *const names[] = {"random", "index", NULL};
    static const char *const keys[] = {"start", "step", "per_rank", NULL};
    struct field fields[ARRAY_LENGTH(keys)];
    uint32_t choice = 0;

    if (field.node && field.node->kind == NODE_MAPPING) {
        *input = (struct input){.kind = INPUT_RAMP, .step = 1};
        return field_mapping(field, keys, fields) && field_signed(fields[0], &input->start) &&
               field_signed(fields[1], &input->step) && field_signed(fields[2], &input->per_rank);
    }
    if (field_is(field, "index")) {
        *input = (struct input){.kind = INPUT_RAMP, .step = 1};
    }
    return field_choice(field, names, &choice);
}

static bool read_types(const struct field *fields, struct job_call *call)
{
    uint32_t type = CCLO_FLOAT32;

    if (!field_choice(fields[KEY_DTYPE], type_names, &type)) {
        return false;
    }
    uint32_t wire_type = type;

    if (!field_choice(fields[KEY_WIRE_DTYPE], type_names, &wire_type)) {
        return false;
    }
    call->type = (enum cclo_type)type;
    return job_call_use_wire_type(call, (enum cclo_type)wire_type) ||
           FAIL_FIELD(fields[KEY_WIRE_DTYPE],
                      "wire_dtype %s cannot carry dtype %s: only float32 compresses, to float16",
                      type_names[wire_type], type_names[type]);
}

static bool read_data(const struct field *fields, struct job_call *call)
{
    uint32_t function = CCLO_SUM;
    uint32_t placement = PLACE_CARD;

    call->count = KIB;
    if (!field_word(fields[KEY_COUNT], 0, UINT32_MAX, &call->count) || !read_types(fields, call) ||
        !field_choice(fields[KEY_FUNC], function_names, &function) ||
        !field_choice(fields[KEY_PLACEMENT], placement_names, &placement) ||
        !field_tag(fields[KEY_TAG], &call->tag) || !read_input(fields[KEY_INPUT], &call->input)) {
        return false;
    }
    call->function = (enum cclo_function)function;
    call->placement = (enum placement)placement;
    return call->count * (uint64_t)cclo_type_bytes(call->type) <= UINT32_MAX ||
           FAIL_FIELD(fields[KEY_COUNT],
                      "count %s of %s makes 4 GiB or more, which a card cannot count",
                      grouped(call->count).text, type_names[call->type]);
}

static bool count_comm(struct reading *reading, struct field field, const struct rank_list *comm)
{
    for (size_t index = 0; index < reading->comms.count; index++) {
        if (is_same_list(&reading->comms.items[index], comm)) {
            return true;
        }
    }
    if (reading->comms.count == MOST_COMMS_OF_A_RUN) {
        return FAIL_FIELD(field, "a run may have at most %d communicators besides the world",
                          MOST_COMMS_OF_A_RUN);
    }
    return ARRAY_ADD(&reading->comms, *comm) || FAIL_FIELD(field, "out of memory");
}

static bool check_members(struct field ranks, const struct step *step)
{
    bool is_member[MAX_RANKS] = {false};

    for (uint32_t index = 0; index < step->comm.count; index++) {
        is_member[step->comm.ranks[index]] = true;
    }
    for (uint32_t index = 0; index < step->ranks.count; index++) {
        if (!is_member[step->ranks.ranks[index]]) {
            return FAIL_FIELD(ranks, "ranks has %u, which is not in comm; both list world ranks",
                              step->ranks.ranks[index]);
        }
    }
    return true;
}

static bool read_comm(struct reading *reading, const struct field *fields, struct step *step)
{
    const struct field root = fields[root_key(&step->call)];

    if (!read_list(reading, fields[KEY_COMM], reading->scenario->ranks, &step->comm) ||
        !field_word(root, 0, UINT32_MAX, &step->call.root)) {
        return false;
    }
    const uint32_t size = step->comm.count ? step->comm.count : reading->scenario->ranks;

    if (step->call.root >= size) {
        return FAIL_FIELD(root, "%s %u is not among the ranks of the communicator, 0 to %u",
                          root.name, step->call.root, size - 1);
    }
    return step->comm.count == 0 || (check_members(fields[KEY_RANKS], step) &&
                                     count_comm(reading, fields[KEY_COMM], &step->comm));
}

static bool read_call(struct reading *reading, const struct field *fields, struct step *step)
{
    step->is_killed = fields[KEY_KILL_AFTER].node != NULL;
    return read_comm(reading, fields, step) &&
           field_time(fields[KEY_KILL_AFTER], &step->duration) &&
           (!job_call_has_data(&step->call) || read_data(fields, &step->call));
}

static bool read_step(struct reading *reading, struct field field)
{
    const bool is_bare = field.node->kind == NODE_SCALAR;
    struct field fields[STEP_KEY_COUNT];
    struct step step = {0};

    if (!field_mapping(is_bare ? field_with(field, NULL) : field, step_keys, fields)) {
        return false;
    }
    if (is_bare) {
        fields[KEY_OP] = field;
    }
    if (!read_kind(field, fields, &step) || !check_keys(field, fields, &step)) {
        return false;
    }
    if (step.kind == STEP_EXPECT) {
        return read_expect(reading, fields[KEY_EXPECT], NULL);
    }
    return read_list(reading, fields[KEY_RANKS], reading->scenario->ranks, &step.ranks) &&
           field_time(fields[KEY_DELAY], &step.duration) &&
           (step.kind != STEP_CALL || read_call(reading, fields, &step)) &&
           reading_add_step(reading, field, &step);
}

/* A list among the steps stands for its own steps, so that an alias can repeat several. */
bool read_steps(struct reading *reading, struct field calls)
{
    if (!calls.node || calls.node->kind != NODE_LIST) {
        return !calls.node || field_refuse(calls, "a list of steps");
    }
    ARRAY_OF(const struct node *) unread = {0}; /* the next is the last */
    bool ok = ARRAY_ADD(&unread, calls.node) || FAIL_FIELD(calls, "out of memory");

    while (ok && unread.count > 0) {
        const struct node *const node = unread.items[--unread.count];

        if (node->kind != NODE_LIST) {
            ok = read_step(reading, (struct field){calls.document, "a step", node});
            continue;
        }
        for (size_t child = node->children.count; ok && child-- > 0;) {
            ok = ARRAY_ADD(&unread, node->children.items[child]) ||
                 FAIL_FIELD(calls, "out of memory");
        }
    }
    free(unread.items);
    return ok;
}

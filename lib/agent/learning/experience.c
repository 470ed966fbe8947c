#include "agent/learning/experience.h"

#include "base/error.h"

enum { SCANNED_MOVES = 8 };

Experience experience_new(const Model *shape) {
    return (Experience){.shape = shape, .number = NEW(uint32_t, shape->state_count)};
}

static uint32_t add_state(Experience *experience, uint32_t label, uint32_t pairs) {
    RESERVE(experience->states, experience->state_capacity, experience->state_count + 1);
    RESERVE(experience->pairs, experience->pair_capacity, experience->pair_count + pairs);
    experience->states[experience->state_count] = (SeenState){
        .label = label,
        .first_pair = (uint32_t)experience->pair_count,
        .pair_count = pairs,
        .tied = pairs,
        .least = pairs && label != NONE ? 0 : INFINITY,
    };
    for (uint32_t i = 0; i < pairs; i++)
        experience->pairs[experience->pair_count++] = (SeenPair){0};
    return (uint32_t)experience->state_count++;
}

void experience_clear(Experience *experience) {
    for (size_t state = RESTART + 1; state < experience->state_count; state++)
        experience->number[experience->states[state].label] = 0;
    experience->state_count = experience->pair_count = experience->move_count = 0;
    experience->least_reward = experience->most_reward = 0;
    map_free(&experience->far_moves);
    add_state(experience, NONE, 1);
}

void experience_free(Experience *experience) {
    free(experience->number);
    free(experience->states);
    free(experience->pairs);
    free(experience->moves);
    map_free(&experience->far_moves);
}

static uint32_t meet(Experience *experience, uint32_t label) {
    if (!experience->number[label])
        experience->number[label] =
            add_state(experience, label, model_action_count(experience->shape, label));
    return experience->number[label];
}

// A run has room for a power of two of moves. A full one goes to the end, with twice the room.
static void add_move(Experience *experience, SeenPair *pair, uint32_t next) {
    uint32_t count = pair->move_count;
    if ((count & (count - 1)) == 0) {
        size_t first = experience->move_count;
        experience->move_count += MAX(1, 2 * (size_t)count);
        if (experience->move_count >= NONE)
            fail("%s: too many distinct transitions to learn", experience->shape->name);
        RESERVE(experience->moves, experience->move_capacity, experience->move_count);
        memcpy(&experience->moves[first], &experience->moves[pair->first_move],
               count * sizeof(SeenMove));
        pair->first_move = (uint32_t)first;
    }
    experience->moves[pair->first_move + pair->move_count++] = (SeenMove){.next = next};
}

static inline SeenMove *count_move(Experience *experience, uint32_t number, uint32_t next) {
    SeenPair *pair = &experience->pairs[number];
    uint32_t at = 0, scanned = MIN(pair->move_count, SCANNED_MOVES);
    while (at < scanned && experience->moves[pair->first_move + at].next != next)
        at++;
    if (at == SCANNED_MOVES)
        at = map_intern(&experience->far_moves, (uint64_t)number << 32 | next, pair->move_count);
    if (at == pair->move_count)
        add_move(experience, pair, next);
    SeenMove *move = &experience->moves[pair->first_move + at];
    pair->tries++;
    move->count++;
    return move;
}

uint32_t experience_enter(Experience *experience, State state, uint64_t episode_steps) {
    uint32_t number = meet(experience, state.label);
    if (episode_steps == 0)
        count_move(experience, experience->states[RESTART].first_pair, number);
    return number;
}

bool experience_record(Experience *experience, const Transition *transition) {
    uint32_t next = transition->done ? RESTART : meet(experience, transition->to.label);
    SeenState *state = &experience->states[experience->number[transition->from.label]];
    SeenPair *pairs = &experience->pairs[state->first_pair];
    uint32_t action = transition->choice->index;
    state->tied -= pairs[action].tries == state->least;

    SeenMove *move = count_move(experience, state->first_pair + action, next);
    move->truncated += transition->truncated;
    pairs[action].reward_sum += transition->reward;
    experience->least_reward = MIN(experience->least_reward, transition->reward);
    experience->most_reward = MAX(experience->most_reward, transition->reward);

    if (state->tied == 0) {
        state->least++;
        for (uint32_t i = 0; i < state->pair_count; i++)
            state->tied += pairs[i].tries == state->least;
    }
    return move->count == 1;
}

// Over a round of k actions, a choice takes about ln k draws.
uint32_t experience_least_tried(const Experience *experience, uint32_t state, Random *random) {
    const SeenState *seen = &experience->states[state];
    const SeenPair *pairs = &experience->pairs[seen->first_pair];
    for (;;) {
        uint32_t action = (uint32_t)random_below(random, seen->pair_count);
        if (pairs[action].tries == seen->least)
            return action;
    }
}
